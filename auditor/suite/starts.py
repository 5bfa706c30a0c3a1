"""Keeps each test of a suite as a starting point in the name graph, from one revision to the next."""

from typing import TYPE_CHECKING

from auditor.graph.symbol import Symbol
from auditor.graph.vertices import NOWHERE, Links, Step, held
from auditor.source.uses import Uses, uses_in
from auditor.suite.collect import Test
from auditor.suite.suite import Suite

if TYPE_CHECKING:
    from auditor.graph.name_graph import NameGraph


def start_of(test_id: str) -> Step:
    return Step("test", NOWHERE, test_id)


class Starts:
    def __init__(self) -> None:
        self.test_ids: list[str] = []  # by the position of their bit
        self._suite: Suite | None = None
        self._graph: NameGraph | None = None
        self._files: dict[str, tuple[list[Test], set[str]]] = {}  # a file's tests, and the paths that they rest on

    @property
    def has_graph(self) -> bool:
        return self._graph is not None

    def graph_for(self, suite: Suite) -> "NameGraph":
        if self._graph and self._suite is suite:
            return self._graph
        from auditor.graph.name_graph import NameGraph  # networkx is slow to import

        earlier, graph = self._suite, self._graph
        self._suite = self._graph = None  # an update that is interrupted must not be trusted
        if earlier and graph and _alike(earlier, suite) and graph.move_to(suite.project):
            changed = suite.tree.changes(earlier.tree)
        else:
            suite.project.modules("production", "test")
            graph, changed, self._files = NameGraph(suite.project), frozenset(), {}
        for path in sorted({*self._files, *suite.test_files}):
            self._update_file(graph, suite, path, changed)
        graph.settle()
        self._suite, self._graph = suite, graph
        return graph

    def _update_file(self, graph: "NameGraph", suite: Suite, path: str, changed: frozenset[str]) -> None:
        tests = suite.tests_in(path)
        known, rests_on = self._files.get(path, ([], set()))
        if tests == known and changed.isdisjoint(rests_on):
            return
        for gone in {test.id for test in known} - {test.id for test in tests}:
            graph.drop_start(start_of(gone))
        rests_on = {path, *suite.support_files(path), *suite.plugins} if tests else set()
        for test in tests:
            links = _links_of_test(suite, test)
            position = graph.set_start(start_of(test.id), links).bit_length() - 1
            self.test_ids += [""] * (position + 1 - len(self.test_ids))
            self.test_ids[position] = test.id
            rests_on.update(edge.path for edge in links.edges if isinstance(edge, Symbol))
        self._files[path] = tests, rests_on
        if not tests:
            del self._files[path]


def _alike(earlier: Suite, suite: Suite) -> bool:
    return earlier.layout.all_settings == suite.layout.all_settings and earlier.plugins == suite.plugins


def _links_of_test(suite: Suite, test: Test) -> Links:
    links = Links()
    fixtures = suite.fixtures_of(test)
    links.edges.update(fixture.symbol for fixture in fixtures)
    for definition in (test.definition, *(fixture.definition for fixture in fixtures)):
        if definition and b"getfixturevalue" in definition.node[4][1]:
            names = Uses(*definition.uses).strings + uses_in(definition.decorators).strings
            links.edges.update(found.symbol for name in names if (found := suite.fixture(test, name)))
    links.edges.update(Symbol(path, "") for path in (test.path, *suite.conftests(test.path)) if path.endswith(".py"))
    links.edges.update(held(Symbol(path, "")) for path in suite.plugins)
    links.edges.update(map(held, test.classes))
    if test.kind == "doctest":
        links.edges.add(Step("doctest", Symbol(test.path, ""), test.doctest or ""))
    elif test.function:
        links.edges.add(test.function)
        links.edges.add(Symbol(test.path, test.id[len(test.path) + 2 :].replace("::", ".")))
        links.edges.add(Symbol(test.path, "pytestmark"))
    return links
