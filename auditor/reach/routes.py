"""Shortest routes from one vertex of the name graph, searched no further than the questions need."""

from collections.abc import Callable, Collection, Set
from functools import cache

SortKey = Callable[[int], tuple[int, tuple[str, ...]]]


class Routes:
    """A breadth-first search over numbered vertices, which resumes where the last question left it."""

    def __init__(self, start: int, successors: Callable[[int], Collection[int]]) -> None:
        self.start = start
        self._successors = cache(successors)
        self._layers = [{start}]  # by distance from the start
        self._seen = {start}

    def to(self, goals: Set[int], order: SortKey) -> list[int]:
        """The route to the nearest goal, or none if all are out of reach. `order` breaks ties."""
        distance = 0
        while (layer := self._layer(distance)).isdisjoint(goals):
            if not layer:
                return []
            distance += 1
        vertex = min(layer & goals, key=order)
        backwards = [vertex]
        for nearer in reversed(self._layers[:distance]):
            vertex = min([source for source in nearer if vertex in self._successors(source)], key=order)
            backwards.append(vertex)
        return backwards[::-1]

    def _layer(self, distance: int) -> set[int]:
        if distance == len(self._layers):
            farther = set[int]().union(*map(self._successors, self._layers[-1])) - self._seen
            self._seen |= farther
            self._layers.append(farther)
        return self._layers[distance]
