"""What audits of one repository share, so that each change in a walk builds on the one before."""

import gc
import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.git.repository import Repository
from auditor.git.tree import Tree
from auditor.records.identity_notes import Notes

if TYPE_CHECKING:
    from auditor.source.store import FactStore
    from auditor.suite.reach import Reach
    from auditor.suite.suite import Suite

_SUITES_KEPT = 3  # a patch's target, base and head
_SECONDS_BETWEEN_TRIMS = 4  # of CPU, for each million live objects: garbage follows work, and a trim's cost the heap


class Workspace:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.notes = Notes(repo)
        self._suites: list[Suite] = []  # the latest last
        self._reach: Reach | None = None
        self._next_trim: float = _SECONDS_BETWEEN_TRIMS

    @cached_property
    def store(self) -> "FactStore":
        from auditor.source.store import FactStore

        return FactStore(self.repo)

    def suite(self, tree: Tree) -> "Suite":
        from auditor.suite.suite import Suite

        suite = next((suite for suite in self._suites if _same(suite.tree, tree)), None)
        suite = suite or Suite(tree, self.store, self._suites[-1] if self._suites else None)
        self._suites = [*(other for other in self._suites if other is not suite), suite][-_SUITES_KEPT:]
        return suite

    def reach(self, suite: "Suite") -> "Reach":
        """The graph for `suite`. It is made from the last one."""
        from auditor.suite.reach import Reach

        self._reach = Reach(suite, self._reach)
        return self._reach

    def start_afresh(self) -> None:
        """After an error, which may have left a suite or the graph half updated."""
        self._suites, self._reach = [], None

    def trim(self) -> None:
        """Now and then, let go of old suites and of the files that no recent tree holds."""
        if time.process_time() > self._next_trim:
            self.store.keep_only({blob for suite in self._suites for blob in suite.tree.files.values()})
            gc.collect()  # Old suites are cycles, and the command makes automatic collection rare.
            millions = sys.getallocatedblocks() / 1e6
            self._next_trim = time.process_time() + _SECONDS_BETWEEN_TRIMS * max(1, millions)


def _same(one: Tree, other: Tree) -> bool:
    return one is other or (one.commit is not None and one.commit == other.commit)
