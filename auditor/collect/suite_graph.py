"""The name graph with a suite's tests in it, carried from one revision to the next and from one run to the next."""

import marshal

from msgspec import Struct

from auditor.collect.starts import starts_in
from auditor.collect.suite import Suite
from auditor.git.tree import Entry, Tree
from auditor.project.difference import changed_facts
from auditor.project.layout import folder_of
from auditor.project.memo import Dependencies, DependencyKey
from auditor.project.project import Project
from auditor.reach.name_graph import NameGraph
from auditor.syntax.encoding import digest

_CACHE_KIND = "graph"
_WORTH_STORING = 1 / 20  # Linking this share of a graph costs as much as storing all of it.
_MAX_GROWTH = 2  # Vertices outlive their code, so a graph that has grown this much is built again.
# What the graph costs, in the steps of a walk.
_STEPS_TO_BUILD = 500  # for each module
_STEPS_TO_MOVE = 0.25  # for each vertex


class _SavedGraph(Struct):
    outline: str
    graph: NameGraph
    test_ids: dict[str, list[str]] = {}  # by test file
    dependencies: dict[str, Dependencies] = {}  # of each test file's links
    first_size: int = 0


class SuiteGraph:
    """One graph, which is updated to match whichever suite asks for it."""

    def __init__(self) -> None:
        self._state: _SavedGraph | None = None
        self.steps_walked = 0  # from single tests, since the graph was last brought up to date

    def is_of(self, suite: Suite) -> bool:
        """Whether `of` would cost nothing."""
        return self._state is not None and self._state.graph.project is suite.project

    def is_due(self, suite: Suite) -> bool:
        """Whether walks from single tests have already cost about as much as `of` would."""
        if self._state is None:
            return self.steps_walked > len(suite.project.layout.python) * _STEPS_TO_BUILD
        return self.is_of(suite) or self.steps_walked > len(self._state.graph) * _STEPS_TO_MOVE

    def of(self, suite: Suite) -> NameGraph:
        if self._state and self.is_of(suite):
            return self._state.graph
        is_first = self._state is None
        state = self._state or _load(suite)
        self._state = None  # If the update is interrupted, the half-updated graph must not be used again.
        if not state or not _move(state, suite):
            del state  # so that two graphs are never in memory
            state = _build(suite)
        if is_first and state.graph.links_made > len(state.graph) * _WORTH_STORING:
            _store(state, suite)
        self._state, self.steps_walked = state, 0
        return state.graph


def _build(suite: Suite) -> _SavedGraph:
    suite.project.modules("production", "test")  # Parsing them together is quicker.
    state = _SavedGraph(_outline(suite), NameGraph(suite.project))
    _update_tests(state, suite, set())
    state.first_size = len(state.graph)
    return state


def _move(state: _SavedGraph, suite: Suite) -> bool:
    """Update the graph for another suite. False if too much differs."""
    if state.outline != _outline(suite) or len(state.graph) > state.first_size * _MAX_GROWTH:
        return False
    changed = changed_facts(state.graph.project, suite.project)
    if changed is None:
        return False
    state.graph.move_to(suite.project, changed)
    _update_tests(state, suite, changed)
    return True


def _update_tests(state: _SavedGraph, suite: Suite, changed: set[DependencyKey]) -> None:
    for path in state.test_ids.keys() - suite.test_files:
        del state.dependencies[path]
        for test_id in state.test_ids.pop(path):
            state.graph.drop_test(test_id)
    for path in suite.test_files:
        if path not in state.dependencies or not changed.isdisjoint(state.dependencies[path]):
            _link_tests(state, suite, path)
    state.graph.settle()


def _link_tests(state: _SavedGraph, suite: Suite, path: str) -> None:
    starts, state.dependencies[path] = suite.project.memo.trace(starts_in, suite, path)
    for test_id in state.test_ids.get(path, []) - starts.keys():
        state.graph.drop_test(test_id)
    for test_id, links in starts.items():
        state.graph.set_test(test_id, links)
    state.test_ids[path] = list(starts)


def _store(state: _SavedGraph, suite: Suite) -> None:
    tree = suite.tree
    if tree.repo.lacks_objects:  # A later fetch could change what these same files mean.
        return
    entries = [(path, tree.mode(path), blob) for path, blob in tree.files.items()]
    data = marshal.dumps((entries, state.graph.dump(), state.test_ids, state.dependencies, state.first_size))
    suite.store.cache.put(_CACHE_KIND, {state.outline: data})


def _load(suite: Suite) -> _SavedGraph | None:
    """The graph that an earlier run stored for any tree with the same outline."""
    outline = _outline(suite)
    data = suite.store.cache.get(_CACHE_KIND, [outline]).get(outline)
    if data is None:
        return None
    entries, dumped, test_ids, dependencies, first_size = marshal.loads(data)
    project = suite.project.at(Tree(suite.tree.repo, entries=map(Entry._make, entries)))
    if not all(_can_read(project, path) for path in project.tree.changes(suite.tree) & project.layout.python):
        return None
    return _SavedGraph(outline, NameGraph.load(project, dumped), test_ids, dependencies, first_size)


def _outline(suite: Suite) -> str:
    """A digest of what must stay the same for a graph to be updated. It also tells most repositories apart."""
    packages = suite.project.layout.packages
    top_packages = sorted(package for package in packages if folder_of(package) not in packages)
    return digest((suite.layout.outline, suite.plugins, top_packages))


def _can_read(project: Project, path: str) -> bool:
    """An old version may have been uncommitted, or in another clone. Without it there is no telling what changed."""
    store = project.store
    blob = project.tree.files[path]
    return (store.repo.holds(blob) or blob in store.cached([blob])) and not project.module(path).error
