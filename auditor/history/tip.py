"""What past changes add up to at the newest commit."""

from collections.abc import Sequence

from auditor.engine.audit import Audit
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.workspace import Workspace
from auditor.git.revisions import Revisions
from auditor.history.lives import Lives
from auditor.history.own_word import CodeLives, find_own_word, self_graded_code
from auditor.history.record import Record, TipState
from auditor.history.restoring import unrestored_checks
from auditor.history.skips import open_skips
from auditor.history.workers import pairs_that_fit
from auditor.symbolic.session.vacuity import loading_silences


def inspect_tip(workspace: Workspace, tip: str, oldest_first: Sequence[Record], options: Options) -> TipState:
    tree = workspace.repo.tree(tip)
    audit = Audit(Patch(workspace.repo, Revisions(tip, tree, tree, tree, tip, [], False), options, workspace))
    today = audit.patch.head
    lives, code = Lives(oldest_first), CodeLives(oldest_first)
    lineages = {test_id: lives.lineage(test_id) for test_id in today.tests}
    with loading_silences(today.forms, may_fork=pairs_that_fit(workspace) > 0):
        own_word = find_own_word(audit, code)
        still_open = [*self_graded_code(audit, code, lineages), *unrestored_checks(workspace, today, lives)]
    return TipState(tuple(lineages.values()), (*open_skips(today, lives, lineages), *still_open), own_word)
