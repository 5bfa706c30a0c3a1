"""The name graph, and which starting points reach each vertex.

Each start has one bit, and one pass spreads all the bits together. A vertex is linked when it is first reached.
After a change only the starts that reached a vertex which lost an edge are spread again.
"""

from collections import defaultdict
from collections.abc import Set

import networkx as nx

from auditor.graph.difference import changed_facts
from auditor.graph.links import is_only_trigger, links_of
from auditor.graph.memo import Fact
from auditor.graph.project import Project
from auditor.graph.vertices import COMPUTED, NOWHERE, Links, Step, Vertex, word

Gate = tuple[int, int]  # the other vertex that it needs, and its target
_NO_DATA: dict[str, object] = {}
_NO_LINKS = Links()


class _PlainEdges(nx.DiGraph):  # type: ignore[type-arg]
    """Vertices and edges carry no data, so they can share one empty dictionary."""

    edge_attr_dict_factory = node_attr_dict_factory = staticmethod(lambda: _NO_DATA)


class NameGraph:
    """Inside, vertices are numbered, since spreading spends its time looking them up."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._numbers: dict[Vertex, int] = {}
        self._vertices: list[Vertex] = []
        self._bits: list[int] = []
        self._edges = _PlainEdges()
        self._owned: defaultdict[int, set[Gate]] = defaultdict(set)  # gates, by the vertex that they leave
        self._triggered: defaultdict[int, set[Gate]] = defaultdict(set)  # the same gates, by their trigger
        self._links: dict[int, Links] = {}
        self._facts: dict[int, tuple[Fact, ...]] = {}  # that each vertex's links rest on
        # Most attributes and strings trigger nothing. Edges to them wait here until a gate needs them.
        self._idle: dict[Vertex, set[int]] = {}
        self._starts: dict[int, int] = {}  # with their bits
        self._spare_bits: list[int] = []
        self._pending: set[int] = set()
        self._doubted = 0  # bits that may have spread along an edge that is now gone

    def bits_at(self, vertex: Vertex) -> int:
        number = self._numbers.get(vertex)
        return 0 if number is None else self._bits[number]

    def move_to(self, project: Project) -> bool:
        """Follow the code to another revision. False if too much differs, and a new graph is needed."""
        facts = changed_facts(self.project, project)
        if facts is None:
            return False
        self.project = project
        for number in [number for number, known in self._facts.items() if not facts.isdisjoint(known)]:
            if self._bits[number]:
                self._link(number)
            else:
                self._replace(number, _NO_LINKS)
                del self._links[number], self._facts[number]
        return True

    def set_start(self, start: Vertex, links: Links) -> int:
        """Add a starting point, or change its links. Returns its bit."""
        number = self._number(start)
        if number not in self._starts:
            bit = self._spare_bits.pop() if self._spare_bits else 1 << len(self._starts)
            self._starts[number] = self._bits[number] = bit
        self._replace(number, links)
        return self._starts[number]

    def drop_start(self, start: Vertex) -> None:
        number = self._numbers[start]
        self._replace(number, _NO_LINKS)
        self._spare_bits.append(self._starts.pop(number))
        self._doubted |= self._bits[number]

    def settle(self) -> None:
        """Bring every vertex's bits up to date with the starts and the code."""
        if self._doubted:
            kept = ~self._doubted
            self._bits[:] = [bits & kept for bits in self._bits]
            for number, bit in self._starts.items():
                if not self._bits[number]:
                    self._bits[number] = bit
                    self._pending.add(number)
            self._doubted = 0
        self._spread()

    def closure(self, links: Links) -> list[Vertex]:
        """Everything that a starting point with these links would reach."""
        start = Step("test", NOWHERE)
        bit = self.set_start(start, links)
        self.settle()
        found = [vertex for vertex, bits in zip(self._vertices, self._bits, strict=True) if bits & bit]
        self.drop_start(start)
        self.settle()
        return found

    def route(self, start: Vertex, ends: Set[Vertex]) -> list[Vertex]:
        """A shortest way from a starting point to one of `ends`, if any. A gate is entered by its trigger."""
        bit = self.bits_at(start)
        goals = {self._numbers[end] for end in ends if self.bits_at(end) & bit}
        layers = [{self._numbers[start]}]
        seen = set(layers[0])
        openers: dict[int, set[int]] = {}
        while goals and layers[-1] and goals.isdisjoint(layers[-1]):
            layer = set().union(*map(self._edges.successors, layers[-1]))
            for trigger in layers[-1] & self._triggered.keys():
                for owner, target in self._triggered[trigger]:
                    if self._bits[owner] & bit and target not in seen:
                        layer.add(target)
                        openers.setdefault(target, set()).add(trigger)
            layers.append(layer - seen)
            seen |= layer
        way = sorted(goals & layers.pop(), key=self._order)[:1]
        while way and layers:
            sources = layers.pop() & openers.get(way[-1], set()).union(self._edges.predecessors(way[-1]))
            way.append(min(sources, key=self._order))
        return [self._vertices[number] for number in reversed(way)]

    def _order(self, number: int) -> tuple[int, Vertex]:
        """Ties between ways of equal length must not depend on hashing, or on the order of earlier updates."""
        vertex = self._vertices[number]
        return (4 if isinstance(vertex, str) else len(vertex)), vertex

    def _spread(self) -> None:
        pending, links, successors = self._pending, self._links, self._edges.successors
        bits, owned, triggered = self._bits, self._owned, self._triggered
        while pending:
            for number in sorted(pending):
                if not bits[number]:
                    pending.discard(number)
                    continue
                if number not in links:
                    self._link(number)
                pending.discard(number)
                mine = bits[number]
                for target in successors(number):
                    old = bits[target]
                    if (new := old | mine) != old:
                        bits[target] = new
                        pending.add(target)
                for gates in (owned.get(number), triggered.get(number)):
                    for other, target in gates or ():
                        if (both := mine & bits[other]) and (new := bits[target] | both) != bits[target]:
                            bits[target] = new
                            pending.add(target)

    def _number(self, vertex: Vertex) -> int:
        number = self._numbers.get(vertex)
        if number is None:
            number = self._numbers[vertex] = len(self._vertices)
            self._vertices.append(vertex)
            self._bits.append(0)
            self._edges.add_node(number)
            if is_only_trigger(vertex):
                self._wake(vertex, number)
        return number

    def _wake(self, trigger: Vertex, number: int) -> None:
        sources = self._idle.pop(trigger, ())
        self._edges.add_edges_from([(source, number) for source in sources])
        self._pending.update(sources)
        self._links[number] = _NO_LINKS
        if isinstance(trigger, str) and trigger.isidentifier():  # `getattr` may be given its name as a string
            spelling = Links()
            spelling.gates.add((COMPUTED, trigger))
            self._replace(self._number(word(trigger)), spelling)

    def _link(self, number: int) -> None:
        links, self._facts[number] = self.project.memo.trace(links_of, self.project, self._vertices[number])
        self._replace(number, links)

    def _replace(self, number: int, links: Links) -> None:
        old, self._links[number] = self._links.get(number, _NO_LINKS), links
        numbers = self._numbers
        for target in old.edges - links.edges:
            if target in numbers:
                self._edges.remove_edge(number, numbers[target])
                self._doubted |= self._bits[number]
            else:
                self._idle[target].discard(number)
        added = []
        for target in links.edges - old.edges:
            if target in numbers or not is_only_trigger(target):
                added.append((number, self._number(target)))
            else:
                self._idle.setdefault(target, set()).add(number)
        self._edges.add_edges_from(added)
        if added or links.gates != old.gates:
            self._pending.add(number)
            self._replace_gates(number, old, links)

    def _replace_gates(self, number: int, old: Links, links: Links) -> None:
        for trigger, target in old.gates - links.gates:
            other, end = self._numbers[trigger], self._numbers[target]
            self._owned[number].discard((other, end))
            self._triggered[other].discard((number, end))
            self._doubted |= self._bits[number] & self._bits[other]
        for trigger, target in links.gates - old.gates:
            other, end = self._number(trigger), self._number(target)
            self._owned[number].add((other, end))
            self._triggered[other].add((number, end))
