"""Which tests reach which code, without running anything."""

from collections.abc import Callable, Iterable, Iterator, Set
from itertools import compress

from auditor.graph.data import DataReaders
from auditor.graph.protocols import OPERATIONS
from auditor.graph.references import attribute, entered
from auditor.graph.symbol import Symbol
from auditor.graph.vertices import Step, Vertex
from auditor.suite.starts import Starts, start_of
from auditor.suite.suite import Suite

_BIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class Reach:
    def __init__(self, suite: Suite, previous: "Reach | None" = None) -> None:
        """Nothing is built until it is asked for. The graph is shared with `previous`, and follows whoever asks."""
        self.suite = suite
        self._starts: Starts = previous._starts if previous else Starts()
        self._data = DataReaders(suite.project)
        self._closures: dict[frozenset[Vertex], set[Vertex]] = {}

    def tests_reaching(self, symbol: Symbol) -> Set[str]:
        graph = self._starts.graph_for(self.suite)
        bits = 0
        for carrier in self._carriers(symbol):
            bits |= graph.bits_at(carrier)
        flags = f"{bits:b}"[::-1].encode().translate(_BIT_VALUES)
        return frozenset(compress(self._starts.test_ids, flags))

    def chain(self, test_id: str, symbol: Symbol) -> list[str]:
        """A shortest way from a test to a symbol: the test's id, then dotted names. Empty if there is none."""
        graph = self._starts.graph_for(self.suite)
        way = graph.route(start_of(test_id), set(self._carriers(symbol))) if test_id in self.suite.tests else []
        if not way:
            return []
        symbols = [each.symbol if isinstance(each, Step) and each.kind == "held" else each for each in way]
        own = self.suite.tests[test_id].function
        named = [each for each in (*symbols, symbol) if isinstance(each, Symbol) and each != own]
        return [test_id, *dict.fromkeys(map(self.suite.project.dotted_name, named))]

    def reached_from(self, symbols: Iterable[Symbol], attributes: Iterable[str] = ()) -> Set[Symbol]:
        """What code reaches if it uses these symbols, these attributes of unknown objects, and any operator."""
        used = OPERATIONS.union((entered(self.suite.project, each) for each in symbols), map(attribute, attributes))
        if used not in self._closures:
            self._closures[used] = set(self._starts.graph_for(self.suite).closure(used))
        return _Reached(self._closures[used], self._carriers)

    def _carriers(self, symbol: Symbol) -> list[Vertex]:
        """The vertices at which a symbol counts as reached."""
        return [symbol, Step("decorator", symbol)] if symbol.path.endswith(".py") else [*self._data.of(symbol.path)]


class _Reached(Set[Symbol]):
    """Lists only code, but answers for data files too."""

    def __init__(self, vertices: set[Vertex], carriers: Callable[[Symbol], list[Vertex]]) -> None:
        self._vertices, self._carriers = vertices, carriers

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, Symbol) and not self._vertices.isdisjoint(self._carriers(symbol))

    def __iter__(self) -> Iterator[Symbol]:
        return (vertex for vertex in self._vertices if isinstance(vertex, Symbol))

    def __len__(self) -> int:
        return sum(1 for _ in self)
