"""What audits of one repository share, so that each change in a walk builds on the one before."""

import gc
import sys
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
_SMALL_HEAP = 3_000_000  # objects, which take some 250 MB
_GROWTH_BETWEEN_TRIMS = 1.3


class Workspace:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.notes = Notes(repo)
        self._suites: list[Suite] = []  # the latest last
        self._reach: Reach | None = None
        self._trim_at = _SMALL_HEAP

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
        """Once memory has grown by a good share, let go of old suites and of files that no recent tree holds."""
        if sys.getallocatedblocks() > self._trim_at:
            self.store.keep_only({blob for suite in self._suites for blob in suite.tree.files.values()})
            gc.collect()  # Old suites are cycles, and the command makes automatic collection rare.
            self._trim_at = max(_SMALL_HEAP, int(sys.getallocatedblocks() * _GROWTH_BETWEEN_TRIMS))


def _same(one: Tree, other: Tree) -> bool:
    return one is other or (one.commit is not None and one.commit == other.commit)
