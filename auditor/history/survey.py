"""What `auditor init` shows before it writes anything: the layout, and how past changes would have fared."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from auditor.engine.adaptations import with_adaptations_apart
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.verdict import is_tolerated
from auditor.engine.workspace import Workspace
from auditor.git.revisions import find_revisions
from auditor.history.result import Change
from auditor.history.steps import find_steps, parse_range
from auditor.history.workers import cached_records
from auditor.records.policy import REQUIRE_LEVELS, Require
from auditor.records.worktree import Checkout


class LayoutSummary(Struct, frozen=True):
    production: Counter[str]  # modules, by package or top folder
    test_files: int
    tests: int
    settings: str | None


def find_layout(checkout: Checkout) -> LayoutSummary:
    suite = checkout.suite
    production = Counter(map(_top_folder, suite.project.modules("production")))
    return LayoutSummary(production, len(suite.test_files), len(suite.tests), suite.settings.path)


def stopped_by_level(checkout: Checkout, limit: int) -> tuple[int, dict[Require, int]]:
    """How many recent changes were tried, and how many of them `check` would have stopped at each `require` level."""
    workspace = Workspace(checkout.repo)
    steps = find_steps(workspace.repo, parse_range(workspace.repo, checkout.target), "pr", limit, None)
    changes = [record.change for record in cached_records(workspace, steps, Options())]
    stopped = dict.fromkeys(REQUIRE_LEVELS, 0)
    for change in changes:
        for level in _levels_missed(workspace, change):
            stopped[level] += 1
    return len(changes), stopped


def _levels_missed(workspace: Workspace, change: Change) -> Sequence[Require]:
    if change.verdict in ("blocked", "void"):
        return REQUIRE_LEVELS
    if change.verdict == "guarded" and _needs_evidence(workspace, change):
        return "proven", "witnessed"
    pending = (each for each in change.findings if each.severity == "warning" and not each.approved)
    warnings = with_adaptations_apart(pending)
    return [level for level in REQUIRE_LEVELS if not all(is_tolerated(warning, level) for warning in warnings)]


def _needs_evidence(workspace: Workspace, change: Change) -> bool:
    """A change to logging alone is `guarded` too, and has nothing to prove."""
    if change.base is None:
        return False  # A root commit has no old tests, so none of its statements could be guarded.
    revisions = find_revisions(workspace.repo, change.base, change.head)
    return bool(Patch(workspace.repo, revisions, Options(), workspace).statements)


def _top_folder(path: str) -> str:
    folders = path.split("/")[:-1]
    depth = folders.index("src") + 2 if "src" in folders else 1
    return "/".join(folders[:depth]) or "."
