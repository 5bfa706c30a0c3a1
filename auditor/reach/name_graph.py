"""The name graph, and which tests reach each vertex.

Each test has one bit, and one pass spreads all the bits together. A vertex is linked when it is first reached.
After a change only the tests that reached a vertex which lost an edge are spread again.
"""

from collections.abc import Collection, Iterable, Set
from functools import partial

from auditor.project.memo import Dependencies, DependencyKey
from auditor.project.project import Project
from auditor.reach.bits import selected
from auditor.reach.links import traced_links
from auditor.reach.routes import Routes
from auditor.reach.vertices import NOWHERE, Access, FlatVertex, Links, Vertex, flatten, unflatten, vertex_order

Gate = tuple[int, int]  # the other vertex that it needs, and its target
DumpedGraph = tuple[
    list[FlatVertex],
    list[tuple[int, ...]],  # each vertex's edges
    list[Dependencies | None],  # what each vertex's links depend on
    dict[int, tuple[Gate, ...]],  # by the vertex that they leave
    dict[int, None],  # the order of the sweep
    list[str],  # test ids
]


class NameGraph:
    """Inside, vertices are numbered, since spreading spends its time looking them up."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.links_made = 0
        self._numbers: dict[Vertex, int] = {}
        self._vertices: list[Vertex] = []
        self._edges: list[tuple[int, ...]] = []
        self._dependencies: list[Dependencies | None] = []  # of a vertex's links; None until it is linked
        self._bits: list[int] = []  # of the tests that reach each vertex
        # A vertex moves to the end when its bits change. It soon follows all that feed it, so few sweeps are needed.
        self._sweep: dict[int, None] = {}
        self._owned: dict[int, set[Gate]] = {}  # gates, by the vertex that they leave
        self._triggered: dict[int, set[Gate]] = {}  # the same gates, by their trigger
        self._tests: list[str] = []  # by the position of their bit
        self._positions: dict[str, int] = {}
        self._spare_positions: list[int] = []
        self._routes: Routes | None = None  # of the test last asked about, which is often the next too
        self._pending: set[int] = set()  # vertices whose bits have yet to be passed on
        self._doubted = 0  # bits that are new, or may have spread along an edge that is now gone

    def __len__(self) -> int:
        return len(self._vertices)

    def dump(self) -> DumpedGraph:
        """Plain data for `load`. Bits are left out, since spreading them is as quick as reading them."""
        vertices = list(map(flatten, self._vertices))
        gates = {number: tuple(gates) for number, gates in self._owned.items()}  # marshal would sort a set
        return vertices, self._edges, self._dependencies, gates, self._sweep, list(self._positions)

    @classmethod
    def load(cls, project: Project, dumped: DumpedGraph) -> "NameGraph":
        graph = cls(project)
        vertices, graph._edges, graph._dependencies, gates, graph._sweep, tests = dumped
        graph._vertices = list(map(unflatten, vertices))
        graph._numbers = {vertex: number for number, vertex in enumerate(graph._vertices)}
        graph._bits = [0] * len(vertices)
        for number, owned in gates.items():
            graph._replace_gates(number, set(owned))
        for test in tests:
            graph._give_bit(test)
        return graph

    def move_to(self, project: Project, changed: Set[DependencyKey]) -> None:
        """Follow the code to another revision, in which these dependencies differ."""
        self.project = project
        outdated = [number for number, keys in enumerate(self._dependencies) if keys and not changed.isdisjoint(keys)]
        for number in outdated:
            if self._bits[number]:
                self._link(number)
            else:  # No test reaches it, so linking it can wait.
                self._replace(number, Links())
                self._dependencies[number] = None

    def set_test(self, test_id: str, links: Links) -> None:
        """Add a test, or change its links."""
        number = self._number(_start_of(test_id))
        self._dependencies[number] = ()
        self._replace(number, links)
        if test_id not in self._positions:
            self._give_bit(test_id)

    def drop_test(self, test_id: str) -> None:
        position = self._positions.pop(test_id)
        self._spare_positions.append(position)
        self._doubted |= 1 << position

    def settle(self) -> None:
        """Bring every vertex's bits up to date with the tests and the code."""
        self._routes = None
        if self._doubted:
            every_test = (1 << len(self._tests)) - 1
            kept = every_test ^ self._doubted
            self._bits = [bits and bits & kept for bits in self._bits]
            for test_id in selected(self._tests, self._doubted):
                if (position := self._positions.get(test_id)) is not None:
                    number = self._numbers[_start_of(test_id)]
                    self._bits[number] = 1 << position
                    self._pending.add(number)
            self._doubted = 0
        self._spread()

    def tests_reaching(self, ends: Iterable[Vertex]) -> frozenset[str]:
        bits = 0
        for end in ends:
            bits |= self._bits_at(end)
        return frozenset(selected(self._tests, bits))

    def route(self, test_id: str, ends: Set[Vertex]) -> list[Vertex]:
        """A shortest route from a test to one of `ends`, if any."""
        bit = self._bits_at(_start_of(test_id))
        goals = {self._numbers[end] for end in ends if self._bits_at(end) & bit}
        if not goals:
            return []
        start = self._numbers[_start_of(test_id)]
        if self._routes is None or self._routes.start != start:
            self._routes = Routes(start, partial(_successors, self._edges, self._triggered, self._bits, bit))
        return [self._vertices[number] for number in self._routes.to(goals, self._order)]

    def _order(self, number: int) -> tuple[int, tuple[str, ...]]:
        """Ties between routes of equal length must not depend on hashing, or on the order of earlier updates."""
        return vertex_order(self._vertices[number])

    def _bits_at(self, vertex: Vertex) -> int:
        number = self._numbers.get(vertex)
        return 0 if number is None else self._bits[number]

    def _give_bit(self, test_id: str) -> None:
        if self._spare_positions:
            position = self._spare_positions.pop()
            self._tests[position] = test_id
        else:
            position = len(self._tests)
            self._tests.append(test_id)
        self._positions[test_id] = position
        self._doubted |= 1 << position

    def _spread(self) -> None:
        """Pass bits along edges and gates until none changes, linking each vertex when it is first reached."""
        dependencies, sweep, bits, pending = self._dependencies, self._sweep, self._bits, self._pending
        while pending:
            unlinked = [number for number in pending if dependencies[number] is None]
            for number in unlinked or filter(pending.__contains__, list(sweep)):
                if bits[number] and dependencies[number] is None:
                    self._link(number)
                pending.discard(number)
                sweep[number] = sweep.pop(number)
                self._pass_on(number, bits, pending)

    def _pass_on(self, number: int, bits: list[int], pending: set[int]) -> None:
        mine = bits[number]
        for target in self._edges[number]:
            old = bits[target]
            if old is mine:
                continue
            new = old | mine if old else mine  # Sharing one large integer saves memory.
            if new != old:
                bits[target] = new
                pending.add(target)
        for gates in (self._owned.get(number, ()), self._triggered.get(number, ())):
            for other, target in gates:
                both = mine & bits[other]
                if both and (new := bits[target] | both) != bits[target]:
                    bits[target] = new
                    pending.add(target)

    def _number(self, vertex: Vertex) -> int:
        number = self._numbers.get(vertex)
        if number is None:
            number = self._numbers[vertex] = len(self._vertices)
            self._vertices.append(vertex)
            self._edges.append(())
            self._dependencies.append(None)
            self._bits.append(0)
            self._sweep[number] = None
        return number

    def _link(self, number: int) -> None:
        links, self._dependencies[number] = traced_links(self.project, self._vertices[number])
        self._replace(number, links)
        self.links_made += 1

    def _replace(self, number: int, links: Links) -> None:
        old, new = self._edges[number], tuple(map(self._number, links.edges))
        self._edges[number] = new
        if old and not set(new).issuperset(old):
            self._doubted |= self._bits[number]
        if links.gates or number in self._owned:
            self._replace_gates(number, {(self._number(trigger), self._number(end)) for trigger, end in links.gates})
        if self._bits[number]:
            self._pending.add(number)

    def _replace_gates(self, number: int, new: set[Gate]) -> None:
        old, self._owned[number] = self._owned.get(number, set()), new
        for trigger, target in old - new:
            self._triggered[trigger].discard((number, target))
            self._doubted |= self._bits[number] & self._bits[trigger]
        for trigger, target in new - old:
            self._triggered.setdefault(trigger, set()).add((number, target))


def _successors(
    edges: list[tuple[int, ...]], triggered: dict[int, set[Gate]], bits: list[int], bit: int, number: int
) -> Collection[int]:
    """For the test with this bit. A gate is entered by its trigger."""
    if gates := triggered.get(number):
        return {*edges[number], *(target for owner, target in gates if bits[owner] & bit)}
    return edges[number]


def _start_of(test_id: str) -> Access:
    return Access("test", NOWHERE, test_id)
