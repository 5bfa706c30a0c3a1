"""What one piece of code reaches in the name graph, followed only as far as each question needs."""

from collections import deque
from collections.abc import Callable, Iterable, Set

from auditor.project.project import Project
from auditor.reach.links import cached_links
from auditor.reach.vertices import Links, Vertex

RANKS = 4
Rank = Callable[[Vertex], int]  # below RANKS; lower for a vertex that is likelier to lead to the goal


class Walk:
    """The order of a walk decides how much code is parsed, and never what is reached."""

    def __init__(self, project: Project, start: Links, blocked: Iterable[Vertex] = ()) -> None:
        self.steps = 0
        self._project = project
        self._blocked = frozenset(blocked)
        self._reached: set[Vertex] = set()
        self._frontier: list[Vertex] = []  # reached, with links yet to be followed
        self._behind: dict[Vertex, list[Vertex]] = {}  # the targets of gates, by the trigger that they wait for
        self._frontier += self._follow(start)

    @property
    def is_finished(self) -> bool:
        return not self._frontier

    def has_met(self, goals: Set[Vertex]) -> bool:
        """Going by what has been followed so far."""
        return not self._reached.isdisjoint(goals)

    def reaches(self, goals: Set[Vertex], rank: Rank) -> bool:
        queues: list[deque[Vertex]] = [deque() for _ in range(RANKS)]
        while not self.has_met(goals):
            for vertex in self._frontier:
                queues[rank(vertex)].append(vertex)
            self._frontier = []
            nearest = next(filter(None, queues), None)
            if nearest is None:
                return False
            self._frontier = self._step(nearest.popleft())
        self._frontier += (vertex for queue in queues for vertex in queue)
        return True

    def everything(self) -> Set[Vertex]:
        while self._frontier:
            self._frontier += self._step(self._frontier.pop())
        return self._reached

    def _step(self, vertex: Vertex) -> list[Vertex]:
        self.steps += 1
        return self._follow(cached_links(self._project, vertex))

    def _follow(self, links: Links) -> list[Vertex]:
        """The vertices that some links newly reach, with those behind the gates that this opens."""
        new = links.edges - self._reached
        if not new and not links.gates:
            return []
        for trigger, target in links.gates:
            if trigger in self._reached:
                new.add(target)
            else:
                self._behind.setdefault(trigger, []).append(target)
        found: list[Vertex] = []
        while new := new - self._reached - self._blocked:
            self._reached |= new
            found += new
            new = {target for trigger in new for target in self._behind.pop(trigger, ())}
        return found
