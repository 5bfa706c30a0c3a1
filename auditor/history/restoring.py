"""The checks that past changes weakened or removed, and that nothing since is shown to make again."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import groupby

from auditor.changes.renames import find_renames
from auditor.engine.workspace import Workspace
from auditor.history.lives import Lives, PastSetback
from auditor.history.result import OpenItem
from auditor.history.setbacks import site_digest
from auditor.history.source import line_of
from auditor.project.symbol import Symbol
from auditor.records.node_ids import path_of
from auditor.survival.check_index import CheckIndex
from auditor.survival.located_check import name_of
from auditor.survival.matching import match_checks
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import counts
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.session.suite import AnalysedSuite

_REMEDY = "Make the lost check again, in this test or a new one in its file. `git show {commit}` has the edit."

_Candidates = Mapping[PastSetback, Set[str]]  # the tests in which to look for each setback's checks


def unrestored_checks(workspace: Workspace, today: AnalysedSuite, lives: Lives) -> Iterator[OpenItem]:
    setbacks = (past for past in lives.setbacks if _can_stay_open(past, today, lives))
    for step, of_one_change in groupby(setbacks, key=lambda past: past.step):
        pending = list(of_one_change)
        base = workspace.repo.tree(lives.records[step].change.base or "")
        for commit, candidates in _where_to_look(pending, today, lives):
            if candidates := {past: tests for past, tests in candidates.items() if tests and past in pending}:
                restored = _restored(workspace.suite(base), workspace.suite(workspace.repo.tree(commit)), candidates)
                pending = [past for past in pending if past not in restored]
                workspace.trim()
        yield from (_item(past, today, lives) for past in pending)


def _can_stay_open(past: PastSetback, today: AnalysedSuite, lives: Lives) -> bool:
    """If a weakened test was later removed, it is the removal that counts."""
    loss = past.setback.loss
    if loss.severity != "error" or loss.rule == "test-disabled":
        return False
    if past.heirs:
        return any(test in today.tests for test in lives.heirs_today(past))
    return path_of(loss.test) in today.tree.files


def _where_to_look(
    setbacks: Sequence[PastSetback], today: AnalysedSuite, lives: Lives
) -> Iterator[tuple[str, _Candidates]]:
    """At each later edit of the test, since a restored check may have been rewritten since; and then at the tip."""
    by_step: dict[int, dict[PastSetback, set[str]]] = {}
    for past in setbacks:
        for version in lives.chances_to_restore(past):
            by_step.setdefault(version.step, {}).setdefault(past, set()).add(version.test)
    for step in sorted(by_step):
        yield lives.records[step].change.head, by_step[step]
    yield today.tree.commit or "", {past: _stand_ins(past, today, lives) for past in setbacks}


def _stand_ins(past: PastSetback, today: AnalysedSuite, lives: Lives) -> set[str]:
    """Other tests, written or edited since, that share the test's file, name or meaning."""
    heirs, old = set(lives.heirs_today(past)), past.setback.loss.test
    paths = set(map(path_of, (old, *heirs)))
    later = [test for test in today.tests.values() if lives.last_step(test.id) > past.step and test.id not in heirs]
    found = {test.id for test in later if test.path in paths or name_of(test.id) == name_of(old)}
    if meaning := past.setback.meaning:
        found |= {test.id for test in later if today.forms.meaning(test) == meaning}
    return found | heirs if found else found


def _restored(then: AnalysedSuite, later: AnalysedSuite, candidates: _Candidates) -> set[PastSetback]:
    """Match the checks as if everything since were one patch. What became of a test's other checks doesn't matter."""
    changed = later.tree.changes(then.tree)
    naming = Naming(then.project, later.project, changed, find_renames(then.project, later.project, changed))
    old_ids = sorted({past.setback.loss.test for past in candidates}.intersection(then.tests))
    new_ids = sorted(set(old_ids).union(*candidates.values()).intersection(later.tests))
    outcomes = match_checks(
        {test_id: then.tests[test_id] for test_id in old_ids},
        {test_id: later.tests[test_id] for test_id in new_ids},
        NormalFormBuilder(then, naming),
        NormalFormBuilder(later, naming),
        CheckIndex(later.project),
    )
    missing = {
        each.test.id: {site_digest(old.check.site) for old in each.lost if counts(old.check) and not old.is_bare_call}
        for each in outcomes
    }
    return {past for past in candidates if _is_made_again(past, missing.get(past.setback.loss.test))}


def _is_made_again(past: PastSetback, missing: Set[str] | None) -> bool:
    if missing is None:
        return False
    return missing.isdisjoint(past.setback.sites) if past.setback.sites else not missing


def _item(past: PastSetback, today: AnalysedSuite, lives: Lives) -> OpenItem:
    loss = past.setback.loss
    test = next((today.tests[heir] for heir in lives.heirs_today(past) if heir in today.tests), None)
    return OpenItem(
        kind="check-not-restored",
        subject=test.id if test else loss.test,
        path=test.path if test else path_of(loss.test),
        line=line_of(today, Symbol(test.path, test.qualname)) if test else None,
        detail=loss.message,
        remedy=_REMEDY.format(commit=past.event.commit[:8]),
        since=past.event,
    )
