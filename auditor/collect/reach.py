"""Which tests reach which code, without running anything.

There are three ways to the same answer: a walk from one test, a search backwards from the code, and the whole suite's
graph. The whole graph is built only when the other two can't tell, or have come to cost as much.
"""

from collections.abc import Callable, Iterable, Set
from functools import cache, partial

from auditor.collect.collector import Test
from auditor.collect.nearby import Neighbourhood
from auditor.collect.starts import links_of_imports, links_of_test
from auditor.collect.suite import Suite
from auditor.collect.suite_graph import SuiteGraph
from auditor.lazy_set import LazySet
from auditor.project.symbol import Symbol
from auditor.reach.data_readers import DataReaders
from auditor.reach.loose_ends import LooseEnds, links_from
from auditor.reach.references import links_using
from auditor.reach.vertices import Access, Links, Vertex, held
from auditor.reach.walk import Walk


class Reach:
    def __init__(self, suite: Suite, graph: SuiteGraph | None = None, edited: Set[str] = frozenset()) -> None:
        """Nothing is built until it is asked for. `graph` may be that of any other suite."""
        self.suite = suite
        self.graph = graph or SuiteGraph()
        self._edited = edited
        self._data = DataReaders(suite.project)
        self._from_tests: dict[str, Set[Symbol]] = {}
        self.around: Callable[[Symbol], Neighbourhood] = cache(self._find_neighbourhood)
        self.tests_reaching: Callable[[Symbol], Set[str]] = cache(self._tests_reaching)
        self._from_uses = cache(self._walk_from_uses)

    def build_whole_graph(self) -> None:
        """For a caller who will ask about every test, which makes walks from single tests a waste."""
        self.graph.of(self.suite)

    def chain(self, test_id: str, symbol: Symbol) -> list[str]:
        """A shortest way from a test to a symbol: the test's id, then dotted names. Empty if there is none."""
        way = self.graph.of(self.suite).route(test_id, self._vertices_of(symbol))
        if not way:
            return []
        test = self.suite.tests[test_id]
        symbols = [*filter(None, (_symbol_at(vertex, "held") for vertex in way)), symbol]
        names = [self.suite.project.dotted_name(each) for each in symbols if each != test.function]
        return [test_id, *dict.fromkeys(names)]

    def reached_from(self, symbols: Iterable[Symbol], attributes: Iterable[str] = ()) -> Set[Symbol]:
        """What code reaches if it uses these symbols, and these operators and attributes of unknown objects."""
        return self._from_uses(frozenset(symbols), frozenset(attributes))

    def beyond(self, test: Test, ends: LooseEnds | None, blocked: Set[Symbol]) -> Set[Symbol]:
        """What a test reaches from where it was last seen, or else from its start, going round what is blocked."""
        if ends is None:
            links = links_of_test(self.suite, test)
        else:
            links = links_of_imports(self.suite, test)
            links.add(links_from(self.suite.project, ends))
        return self._reached(links, [vertex for symbol in blocked for vertex in (symbol, held(symbol))])

    def carriers(self, symbol: Symbol) -> list[Symbol]:
        """The code that stands for a symbol: itself, or what reads a data file."""
        return [symbol] if symbol.path.endswith(".py") else self._data.of(symbol.path)

    def _find_neighbourhood(self, symbol: Symbol) -> Neighbourhood:
        return Neighbourhood(self.suite, self.carriers(symbol), self._edited)

    def _tests_reaching(self, symbol: Symbol) -> Set[str]:
        in_graph = cache(lambda: self.graph.of(self.suite).tests_reaching(self._vertices_of(symbol)))

        def holds(test_id: str) -> bool:
            if self.graph.is_due(self.suite):
                return test_id in in_graph()
            return test_id in self.suite.tests and symbol in self._reached_by(test_id)

        def find_all() -> Set[str]:
            candidates = None if self.graph.is_due(self.suite) else self.around(symbol).every_candidate
            return in_graph() if candidates is None else {test.id for test in candidates if holds(test.id)}

        return LazySet(holds, find_all)

    def _reached_by(self, test_id: str) -> Set[Symbol]:
        if test_id not in self._from_tests:
            self._from_tests[test_id] = self._reached(links_of_test(self.suite, self.suite.tests[test_id]))
        return self._from_tests[test_id]

    def _walk_from_uses(self, symbols: frozenset[Symbol], attributes: frozenset[str]) -> Set[Symbol]:
        return self._reached(links_using(self.suite.project, symbols, attributes))

    def _reached(self, start: Links, blocked: Iterable[Vertex] = ()) -> Set[Symbol]:
        """Iterating gives only code, but `in` also works for data files."""
        walk = Walk(self.suite.project, start, blocked)

        def find_all() -> Set[Symbol]:
            return {symbol for vertex in walk.everything() if (symbol := _symbol_at(vertex, "decorator"))}

        return LazySet(partial(self._gets_to, start, walk), find_all)

    def _gets_to(self, start: Links, walk: Walk, symbol: Symbol) -> bool:
        goals = self._vertices_of(symbol)
        if walk.has_met(goals) or walk.is_finished or not goals:
            return walk.has_met(goals)
        around = self.around(symbol)
        steps_before = walk.steps
        is_reached = not around.rules_out(start) and walk.reaches(goals, around.rank)
        self.graph.steps_walked += walk.steps - steps_before
        return is_reached

    def _vertices_of(self, symbol: Symbol) -> set[Vertex]:
        return {vertex for each in self.carriers(symbol) for vertex in (each, Access("decorator", each))}


def _symbol_at(vertex: Vertex, step_kind: str) -> Symbol | None:
    """The symbol that a vertex stands for. Of the steps, only those of one kind stand for theirs."""
    if isinstance(vertex, Access):
        return vertex.symbol if vertex.kind == step_kind else None
    return None if isinstance(vertex, str) else vertex
