"""The name graph, and which starting points reach each vertex.

Each start has one bit, and one pass spreads all the bits together. A vertex is linked when it is first reached.
After a change only the starts that reached a vertex which lost an edge are spread again.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set

import networkx as nx

from auditor.graph.difference import changed_facts
from auditor.graph.links import leads_nowhere, links_of
from auditor.graph.memo import Fact
from auditor.graph.project import Project
from auditor.graph.vertices import Links, Vertex

Bits = dict[Vertex, int]
_NO_DATA: dict[str, object] = {}


class _PlainEdges(nx.DiGraph):  # type: ignore[type-arg]
    """Vertices and edges carry no data, so they can share one empty dictionary."""

    edge_attr_dict_factory = node_attr_dict_factory = staticmethod(lambda: _NO_DATA)


class NameGraph:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.bits: Bits = {}
        self._edges = _PlainEdges()
        # Each gate is filed under both of the vertices that it needs, with the other one and its target.
        self._gates: dict[Vertex, set[tuple[Vertex, Vertex]]] = {}
        self._triggered: dict[Vertex, set[tuple[Vertex, Vertex]]] = {}
        self._facts: dict[Vertex, tuple[Fact, ...]] = {}  # of each vertex that has been linked
        self._pending: set[Vertex] = set()
        self._starts: dict[Vertex, int] = {}
        self._spare_bits: list[int] = []
        self._doubted = 0  # bits that may have spread along an edge that is now gone

    def move_to(self, project: Project) -> bool:
        """Follow the code to another revision. False if too much differs, and a new graph is needed."""
        facts = changed_facts(self.project, project)
        if facts is None:
            return False
        self.project = project
        for vertex in [vertex for vertex, known in self._facts.items() if not facts.isdisjoint(known)]:
            if vertex in self.bits:
                self._link(vertex)
            else:
                self._replace(vertex, Links())
                del self._facts[vertex]
        return True

    def set_start(self, start: Vertex, links: Links) -> int:
        """Add a starting point, or change its links. Returns its bit."""
        if start not in self._starts:
            self._starts[start] = self._spare_bits.pop() if self._spare_bits else 1 << len(self._starts)
            self._facts[start] = ()
            self.bits[start] = self._starts[start]
        self._replace(start, links)
        return self._starts[start]

    def drop_start(self, start: Vertex) -> None:
        self._replace(start, Links())
        self._edges.remove_node(start)
        self._pending.discard(start)
        self._spare_bits.append(self._starts.pop(start))
        self._doubted |= self.bits.pop(start)
        del self._facts[start]

    def settle(self) -> None:
        """Bring `bits` up to date with the starts and the code."""
        if self._doubted:
            kept = ~self._doubted
            self.bits = {vertex: left for vertex, bits in self.bits.items() if (left := bits & kept)}
            restarted = {start: bit for start, bit in self._starts.items() if bit & self._doubted}
            self.bits |= restarted
            self._pending.update(restarted)
        self._spread(self.bits, [vertex for vertex in self._pending if vertex in self.bits])
        self._pending, self._doubted = set(), 0

    def closure(self, vertices: Iterable[Vertex]) -> Bits:
        """Everything that these vertices reach together."""
        bits = dict.fromkeys(vertices, 1)
        self._spread(bits, list(bits))
        return bits

    def route(self, start: Vertex, ends: Set[Vertex], is_reached: Callable[[Vertex], object]) -> list[Vertex]:
        """A shortest way from `start` to one of `ends`. A gate is entered by its trigger."""

        def onward(vertex: Vertex) -> Iterator[Vertex]:
            opened = (target for owner, target in self._triggered.get(vertex, ()) if is_reached(owner))
            return iter(sorted((*self._edges.successors(vertex), *opened), key=_order))

        came_from: dict[Vertex, Vertex] = {}
        for source, target in nx.generic_bfs_edges(self._edges, start, onward):
            came_from[target] = source
            if target in ends:
                way = [target]
                while way[-1] != start:
                    way.append(came_from[way[-1]])
                return way[::-1]
        return []

    def _spread(self, bits: Bits, sources: list[Vertex]) -> None:
        queue, queued = deque(sources), set(sources)
        linked, get = self._facts, bits.get
        while queue:
            vertex = queue.popleft()
            queued.remove(vertex)
            if vertex not in linked:
                self._link(vertex)
            mine = bits[vertex]
            for target in self._edges.successors(vertex):
                old = get(target, 0)
                if old | mine != old:
                    bits[target] = old | mine
                    if target not in queued:
                        queued.add(target)
                        queue.append(target)
            for gates in (self._gates.get(vertex), self._triggered.get(vertex)):
                for other, target in gates or ():
                    if (both := mine & get(other, 0)) and (old := get(target, 0)) | both != old:
                        bits[target] = old | both
                        if target not in queued:
                            queued.add(target)
                            queue.append(target)

    def _link(self, vertex: Vertex) -> None:
        if leads_nowhere(vertex):
            self._facts[vertex] = ()
            self._edges.add_node(vertex)
        else:
            links, self._facts[vertex] = self.project.memo.trace(links_of, self.project, vertex)
            self._replace(vertex, links)

    def _replace(self, vertex: Vertex, links: Links) -> None:
        self._edges.add_node(vertex)
        edges, gates = set(self._edges.successors(vertex)), self._gates.get(vertex, set())
        if edges == links.edges and gates == links.gates:
            return
        if not (edges <= links.edges and gates <= links.gates):
            self._doubted |= self.bits.get(vertex, 0)
            self._edges.remove_edges_from((vertex, target) for target in edges - links.edges)
        self._edges.add_edges_from([(vertex, target) for target in links.edges - edges])
        for trigger, target in gates - links.gates:
            self._triggered[trigger].discard((vertex, target))
        for trigger, target in links.gates - gates:
            self._triggered.setdefault(trigger, set()).add((vertex, target))
        if gates or links.gates:
            self._gates[vertex] = links.gates
        self._pending.add(vertex)


def _order(vertex: Vertex) -> tuple[int, Vertex]:
    """Ties between ways of equal length must not depend on hashing, or on the order of earlier updates."""
    return (4 if isinstance(vertex, str) else len(vertex)), vertex
