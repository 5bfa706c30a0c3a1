"""What became of tests on the target since a ledger was written, so that no passing patch costs them their vote."""

from collections.abc import Mapping
from functools import cache

from auditor.changes.renames import find_renames
from auditor.engine.diff import Diff
from auditor.records.ledgers.coverage import Coverage
from auditor.records.ledgers.ledger import LedgerFile
from auditor.records.node_ids import path_of
from auditor.survival.compare import compare_suites
from auditor.survival.model import TestChange
from auditor.symbolic.session.suite import AnalysedSuite


class TestHistory:
    """Only the target's first-parent history is read, so a test and a ledger that merged together are of one age."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._tip = diff.revisions.target.commit
        self._suite_at = cache(self._read_suite)
        self._test_changes_in = cache(self._compare_with_parent)
        self._commits_touching = cache(self._list_commits)

    def predates_candidate(self, test_id: str, file: LedgerFile) -> bool:
        """Whether a test is older than an unreviewed ledger. False where history can't show it."""
        written = None if file.ledger.reviewed else self._last_edit(file)
        before = self._diff.repo.find(f"{written}^") if written else None
        if before is None:
            return False
        test_change = self._diff.test_changes.get(test_id)
        old_ids = test_change.origins if test_change and test_change.origins else (test_id,)
        return any(self._holds(before, old) or self._came_from_older(old, before) for old in old_ids)

    def renamed(self, selector: str, file: LedgerFile) -> set[str]:
        """The target's ids for the tests that a ledger named when it was written. Empty unless all were kept."""
        written = self._last_edit(file)
        if written is None:
            return set()
        followed = [self._follow(test, written) for test in Coverage(self._suite_at(written)).selected_by(selector)]
        return set().union(*followed) if all(followed) else set()

    def _follow(self, test_id: str, since: str) -> set[str]:
        for commit in self._commits_since(since, path_of(test_id)):
            if not self._holds(commit, test_id):
                changes = self._test_changes_in(commit).items()
                heirs = [heir for heir, change in changes if change.kind == "kept" and test_id in change.origins]
                return {current for heir in heirs for current in self._follow(heir, commit)}
        return {test_id} & self._diff.target.tests.keys()

    def _last_edit(self, file: LedgerFile) -> str | None:
        """None for a held-out ledger."""
        if self._tip is None or file.path not in self._diff.revisions.target.files:
            return None
        return next(iter(self._commits_touching(file.path, "-n1", self._tip)), None)

    def _commits_since(self, commit: str, path: str) -> list[str]:
        return self._commits_touching(path, "--reverse", f"{commit}..{self._tip}")

    def _came_from_older(self, test_id: str, before: str) -> bool:
        """Whether a test that got its id after `before` did so by a rename, a move or a split."""
        for commit in self._commits_since(before, path_of(test_id)):
            if self._holds(commit, test_id):
                test_change = self._test_changes_in(commit).get(test_id)
                return test_change is not None and test_change.kind == "kept"
        return False

    def _holds(self, commit: str, test_id: str) -> bool:
        return any(test.id == test_id for test in self._suite_at(commit).tests_in(path_of(test_id)))

    def _list_commits(self, path: str, *span: str) -> list[str]:
        return self._diff.repo.answer("rev-list", "--first-parent", *span, "--", path).split()

    def _read_suite(self, commit: str) -> AnalysedSuite:
        return AnalysedSuite(self._diff.repo.tree(commit), self._diff.workspace.store, self._diff.target)

    def _compare_with_parent(self, commit: str) -> Mapping[str, TestChange]:
        parent = self._diff.repo.find(f"{commit}^")
        if parent is None:
            return {}
        old, new = self._suite_at(parent), self._suite_at(commit)
        changed = new.tree.changes(old.tree)
        return compare_suites(old, new, changed, find_renames(old.project, new.project, changed)).fates
