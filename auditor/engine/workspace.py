"""What audits of one repository share, so that each change in a walk builds on the one before."""

import gc
import sys
import time
from collections.abc import Set
from functools import cached_property

from auditor.collect.reach import Reach
from auditor.collect.suite_graph import SuiteGraph
from auditor.engine.result_cache import ResultCache
from auditor.git.repository import Repository
from auditor.git.tree import Tree
from auditor.records.identity.notes import GitNotes
from auditor.records.ledgers.coverage import coverage_of
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.syntax.store import SyntaxStore

_SUITES_KEPT = 3  # a patch's target, base and head
_SMALL_HEAP = 2_000_000  # objects, which take about 200 MB
_GROWTH_BETWEEN_TRIMS = 1.2
_SECONDS_BETWEEN_TRIMS = 10  # of CPU, since much garbage is a few large objects


class Workspace:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.notes = GitNotes(repo)
        self._suites: list[AnalysedSuite] = []  # the latest last
        self._graph: SuiteGraph | None = None
        self._next_trim: float = _SECONDS_BETWEEN_TRIMS
        self._max_objects = _SMALL_HEAP * _GROWTH_BETWEEN_TRIMS

    @cached_property
    def store(self) -> SyntaxStore:
        return SyntaxStore(self.repo)

    @cached_property
    def results(self) -> ResultCache:
        return ResultCache(self.repo, self.notes, self.store.cache)

    def suite(self, tree: Tree) -> AnalysedSuite:
        suite = next((suite for suite in self._suites if _same(suite.tree, tree)), None)
        suite = suite or AnalysedSuite(tree, self.store, self._suites[-1] if self._suites else None)
        self._suites = [*(other for other in self._suites if other is not suite), suite][-_SUITES_KEPT:]
        return suite

    def reach(self, suite: AnalysedSuite, edited: Set[str] = frozenset()) -> Reach:
        """The graph for `suite`. It is made from the last one."""
        reach = Reach(suite, self._graph, edited)
        self._graph = reach.graph
        return reach

    def start_afresh(self) -> None:
        """Forget the suites and the graph, which an error may have left half updated."""
        self._suites, self._graph = [], None

    def trim(self) -> None:
        """Between audits, now and then let go of old suites and of the files that the latest lacks."""
        if self._suites and self._has_grown():
            coverage_of.cache_clear()  # It holds whole suites.
            self._suites = [self._suites[-1].bare()]
            self.store.keep_only(set(self._suites[0].tree.files.values()))
            self.collect_garbage(force=True)

    def collect_garbage(self, force: bool = False) -> None:
        """Old suites hold reference cycles, and the command turns automatic collection off."""
        if force or self._has_grown():
            gc.collect()
            scale = max(1, sys.getallocatedblocks() / _SMALL_HEAP)  # It costs more on a larger heap.
            self._next_trim = time.process_time() + _SECONDS_BETWEEN_TRIMS * scale
            self._max_objects = _SMALL_HEAP * scale * _GROWTH_BETWEEN_TRIMS

    def _has_grown(self) -> bool:
        return time.process_time() > self._next_trim or sys.getallocatedblocks() > self._max_objects


def _same(one: Tree, other: Tree) -> bool:
    return one is other or (one.commit is not None and one.commit == other.commit)
