"""Shortest ways from one vertex of the name graph, searched no further than the questions need."""

from collections.abc import Callable, Collection, Set
from functools import cache
from typing import Any

import networkx as nx


class _View(nx.DiGraph):  # type: ignore[type-arg]
    """Numbered vertices whose successors are worked out on demand, since copying them all would cost far more."""

    def __init__(self, successors: Callable[[int], Collection[int]]) -> None:
        super().__init__()
        self._successors = cache(successors)

    def __contains__(self, vertex: object) -> bool:
        return isinstance(vertex, int)

    def __getitem__(self, vertex: int) -> Any:
        return self._successors(vertex)


class Routes:
    def __init__(self, start: int, successors: Callable[[int], Collection[int]]) -> None:
        self.start = start
        self._graph = _View(successors)
        self._farther = nx.bfs_layers(self._graph, start)
        self._layers: list[list[int]] = []

    def to(self, goals: Set[int], order: Callable[[int], Any]) -> list[int]:
        """The way to the nearest goal, which must be within reach. `order` breaks ties."""
        distance = 0
        while goals.isdisjoint(self._layer(distance)):
            distance += 1
        way = [min(goals & set(self._layers[distance]), key=order)]
        for layer in reversed(self._layers[:distance]):
            way.append(min((source for source in layer if way[-1] in self._graph[source]), key=order))
        return way[::-1]

    def _layer(self, distance: int) -> list[int]:
        if distance == len(self._layers):
            self._layers.append(next(self._farther))
        return self._layers[distance]
