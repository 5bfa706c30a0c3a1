"""The name graph with a suite's tests in it, carried from one revision to the next and from one run to the next."""

import marshal

from msgspec import Struct

from auditor.collect.starts import starts_in
from auditor.collect.suite import Suite
from auditor.git.tree import Entry, Tree
from auditor.project.difference import changed_facts
from auditor.project.layout import folder_of
from auditor.project.memo import DependencyKey
from auditor.project.project import Project
from auditor.reach.name_graph import NameGraph
from auditor.syntax.encoding import digest

_KIND = "graph"
_WORTH_STORING = 1 / 20  # Linking this share of a graph costs as much as storing all of it.
_MAX_GROWTH = 2  # Vertices outlive their code, so a graph that has grown this much is built again.

TestFile = tuple[list[str], tuple[DependencyKey, ...]]  # its tests, and the facts that their links rest on


class _State(Struct):
    outline: str
    graph: NameGraph
    files: dict[str, TestFile] = {}
    first_size: int = 0


class SuiteGraph:
    """One graph, which follows whichever suite asks for it."""

    def __init__(self) -> None:
        self._state: _State | None = None

    def of(self, suite: Suite) -> NameGraph:
        if self._state and self._state.graph.project is suite.project:
            return self._state.graph
        is_first = self._state is None
        state, self._state = self._state or _stored(suite), None  # An update that is interrupted must not be trusted.
        if not state or not _move(state, suite):
            del state  # so that two graphs are never in memory
            state = _build(suite)
        if is_first and state.graph.links_made > len(state.graph) * _WORTH_STORING:
            _store(state, suite)
        self._state = state
        return state.graph


def _build(suite: Suite) -> _State:
    suite.project.modules("production", "test")  # parsed together
    state = _State(_outline(suite), NameGraph(suite.project))
    _update_tests(state, suite, set())
    state.first_size = len(state.graph)
    return state


def _move(state: _State, suite: Suite) -> bool:
    """False if too much differs."""
    if state.outline != _outline(suite) or len(state.graph) > state.first_size * _MAX_GROWTH:
        return False
    changed = changed_facts(state.graph.project, suite.project)
    if changed is None:
        return False
    state.graph.move_to(suite.project, changed)
    _update_tests(state, suite, changed)
    return True


def _update_tests(state: _State, suite: Suite, changed: set[DependencyKey]) -> None:
    graph, files = state.graph, state.files
    for path in files.keys() - suite.test_files:
        for test_id in files.pop(path)[0]:
            graph.drop_test(test_id)
    for path in suite.test_files:
        known, facts = files.get(path, ([], None))
        if facts is None or not changed.isdisjoint(facts):
            starts, facts = suite.project.memo.trace(starts_in, suite, path)
            files[path] = list(starts), facts
            for test_id in known - starts.keys():
                graph.drop_test(test_id)
            for test_id, links in starts.items():
                graph.set_test(test_id, links)
    graph.settle()


def _store(state: _State, suite: Suite) -> None:
    tree = suite.tree
    if not tree.repo.lacks_objects:  # or a fetch could change what these very files mean
        entries = [(path, tree.mode(path), blob) for path, blob in tree.files.items()]
        data = marshal.dumps((entries, state.graph.dump(), state.files, state.first_size))
        suite.store.cache.put(_KIND, {state.outline: data})


def _stored(suite: Suite) -> _State | None:
    """The graph that an earlier run left for any tree with the same outline."""
    outline = _outline(suite)
    data = suite.store.cache.get(_KIND, [outline]).get(outline)
    if data is None:
        return None
    entries, dumped, files, first_size = marshal.loads(data)
    project = suite.project.at(Tree(suite.tree.repo, entries=map(Entry._make, entries)))
    if not all(_can_read(project, path) for path in project.tree.changes(suite.tree) & project.layout.python):
        return None
    return _State(outline, NameGraph.load(project, dumped), files, first_size)


def _outline(suite: Suite) -> str:
    """What must stay the same for a graph to be moved. It also tells most repositories apart."""
    packages = suite.project.layout.packages
    return digest((suite.layout.outline, suite.plugins, sorted(at for at in packages if folder_of(at) not in packages)))


def _can_read(project: Project, path: str) -> bool:
    """An old version may have been uncommitted, or in another clone. Without it there is no telling what changed."""
    store, blob = project.store, project.tree.files[path]
    return (store.repo.holds(blob) or store.has_cached([blob])) and not project.module(path).error
