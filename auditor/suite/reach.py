"""Which tests reach which code, without running anything."""

import marshal
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

from auditor.graph.data import DataReaders
from auditor.graph.references import links_using
from auditor.graph.symbol import Symbol
from auditor.graph.vertices import Step, Vertex
from auditor.source.nodes import digest, pack
from auditor.suite.starts import Starts, start_of
from auditor.suite.suite import Suite

T = TypeVar("T")
_KIND = "reach"
_BIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class Reach:
    def __init__(self, suite: Suite, previous: "Reach | None" = None) -> None:
        """Nothing is built until it is asked for. The graph is shared with `previous`, and follows whoever asks."""
        self.suite = suite
        self._starts: Starts = previous._starts if previous else Starts()
        self._uses_cache = not self._starts.has_graph  # moving a graph is quicker than keeping its answers
        self._data = DataReaders(suite.project)
        self._closures: dict[tuple[Any, ...], set[Symbol]] = {}

    def tests_reaching(self, symbol: Symbol) -> Set[str]:
        if not self._uses_cache:
            return self._tests_reaching(symbol)
        tests = self.suite.tests
        flags = self._kept(("tests", *symbol), lambda: bytes(map(self._tests_reaching(symbol).__contains__, tests)))
        return frozenset(compress(tests, flags))

    def chain(self, test_id: str, symbol: Symbol) -> list[str]:
        """A shortest way from a test to a symbol: the test's id, then dotted names. Empty if there is none."""
        return self._kept(("chain", test_id, *symbol), lambda: self._chain(test_id, symbol))

    def reached_from(self, symbols: Iterable[Symbol], attributes: Iterable[str] = ()) -> Set[Symbol]:
        """What code reaches if it uses these symbols, and these operators and attributes of unknown objects."""
        used = tuple(sorted(map(tuple, symbols))), tuple(sorted(attributes))
        if used not in self._closures:
            self._closures[used] = {Symbol(*each) for each in self._kept(used, lambda: self._closure(*used))}
        return _Reached(self._closures[used], self._carriers)

    def _kept(self, question: tuple[Any, ...], answer: Callable[[], T]) -> T:
        """Asking again about the same tree needs no graph, and so no networkx."""
        if not self._uses_cache:
            return answer()
        cache, key = self.suite.store.cache, digest((self._tree_digest, question))
        if data := cache.get(_KIND, [key]).get(key):
            found: T = marshal.loads(data)
        else:
            found = answer()
            cache.put(_KIND, {key: pack(found)})
        return found

    @cached_property
    def _tree_digest(self) -> str:
        tree, project = self.suite.tree, self.suite.project
        # A file that is missing from this clone may be there next time.
        unread = [path for path in project.modules("production", "test") if project.module(path).error]
        return digest(([(path, blob, tree.mode(path)) for path, blob in tree.files.items()], unread))

    def _tests_reaching(self, symbol: Symbol) -> Set[str]:
        graph = self._starts.graph_for(self.suite)
        bits = 0
        for vertex in self._vertices_of(symbol):
            bits |= graph.bits_at(vertex)
        return frozenset(compress(self._starts.test_ids, f"{bits:b}"[::-1].encode().translate(_BIT_VALUES)))

    def _chain(self, test_id: str, symbol: Symbol) -> list[str]:
        test = self.suite.tests.get(test_id)
        way = self._starts.graph_for(self.suite).route(start_of(test_id), self._vertices_of(symbol)) if test else []
        if not test or not way:
            return []
        named = [each for each in (*(_symbol_at(vertex, "held") for vertex in way), symbol) if each]
        return [
            test_id,
            *dict.fromkeys(self.suite.project.dotted_name(each) for each in named if each != test.function),
        ]

    def _closure(self, symbols: Iterable[tuple[str, ...]], attributes: Iterable[str]) -> list[tuple[str, ...]]:
        used = links_using(self.suite.project, (Symbol(*each) for each in symbols), attributes)
        found = self._starts.graph_for(self.suite).closure(used)
        return [tuple(symbol) for vertex in found if (symbol := _symbol_at(vertex, "decorator"))]

    def _carriers(self, symbol: Symbol) -> list[Symbol]:
        """The code that stands for a symbol: itself, or what reads a data file."""
        return [symbol] if symbol.path.endswith(".py") else self._data.of(symbol.path)

    def _vertices_of(self, symbol: Symbol) -> set[Vertex]:
        return {vertex for each in self._carriers(symbol) for vertex in (each, Step("decorator", each))}


def _symbol_at(vertex: Vertex, step_kind: str) -> Symbol | None:
    if isinstance(vertex, Step):
        return vertex.symbol if vertex.kind == step_kind else None
    return None if isinstance(vertex, str) else vertex


class _Reached(Set[Symbol]):
    """Lists only code, but answers for data files too."""

    def __init__(self, code: set[Symbol], carriers: Callable[[Symbol], list[Symbol]]) -> None:
        self._code, self._carriers = code, carriers

    def __contains__(self, symbol: object) -> bool:
        return isinstance(symbol, Symbol) and not self._code.isdisjoint(self._carriers(symbol))

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._code)

    def __len__(self) -> int:
        return len(self._code)
