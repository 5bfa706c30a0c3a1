"""Which tests reach which code, without running anything."""

from collections.abc import Callable, Iterable, Iterator, Set

from auditor.collect.collector import Test
from auditor.collect.starts import links_of_imports, links_of_test
from auditor.collect.suite import Suite
from auditor.collect.suite_graph import SuiteGraph
from auditor.project.symbol import Symbol
from auditor.reach.data_readers import DataReaders
from auditor.reach.loose_ends import LooseEnds, links_from
from auditor.reach.references import links_using
from auditor.reach.vertices import Access, Vertex, held


class Reach:
    def __init__(self, suite: Suite, graph: SuiteGraph | None = None) -> None:
        """Nothing is built until it is asked for. `graph` may be that of any other suite."""
        self.suite = suite
        self.graph = graph or SuiteGraph()
        self._data = DataReaders(suite.project)
        self._closures: dict[tuple[frozenset[Symbol], frozenset[str]], set[Symbol]] = {}

    def tests_reaching(self, symbol: Symbol) -> Set[str]:
        return self.graph.of(self.suite).tests_reaching(self._vertices_of(symbol))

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
        used = frozenset(symbols), frozenset(attributes)
        if used not in self._closures:
            found = self.graph.of(self.suite).closure(links_using(self.suite.project, *used))
            self._closures[used] = {symbol for vertex in found if (symbol := _symbol_at(vertex, "decorator"))}
        return _Reached(self._closures[used], self.carriers)

    def beyond(self, test: Test, ends: LooseEnds | None, blocked: Set[Symbol]) -> Set[Symbol]:
        """What a test reaches from where it was last seen, or else from its start, going round what is blocked."""
        if ends is None:
            links = links_of_test(self.suite, test)
        else:
            links = links_of_imports(self.suite, test)
            links.add(links_from(self.suite.project, ends))
        barriers = [vertex for symbol in blocked for vertex in (symbol, held(symbol))]
        found = self.graph.of(self.suite).closure(links, barriers)
        return _Reached({symbol for vertex in found if (symbol := _symbol_at(vertex, "decorator"))}, self.carriers)

    def carriers(self, symbol: Symbol) -> list[Symbol]:
        """The code that stands for a symbol: itself, or what reads a data file."""
        return [symbol] if symbol.path.endswith(".py") else self._data.of(symbol.path)

    def _vertices_of(self, symbol: Symbol) -> set[Vertex]:
        return {vertex for each in self.carriers(symbol) for vertex in (each, Access("decorator", each))}


def _symbol_at(vertex: Vertex, step_kind: str) -> Symbol | None:
    """The symbol that a vertex stands for. Of the steps, only those of one kind stand for theirs."""
    if isinstance(vertex, Access):
        return vertex.symbol if vertex.kind == step_kind else None
    return None if isinstance(vertex, str) else vertex


class _Reached(Set[Symbol]):
    """Iterating gives only code, but `in` also works for data files."""

    def __init__(self, code: set[Symbol], carriers: Callable[[Symbol], list[Symbol]]) -> None:
        self._code = code
        self._carriers = carriers

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, Symbol) and not self._code.isdisjoint(self._carriers(symbol))

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._code)

    def __len__(self) -> int:
        return len(self._code)
