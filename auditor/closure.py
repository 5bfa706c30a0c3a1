"""Breadth-first search over a graph that is worked out as the search goes."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def reachable(starts: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> Iterator[Item]:
    """The starts, then their neighbours, and so on, once each. It looks no further than it is asked to."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    yield from found
    for item in found:
        for neighbour in neighbours(item):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
                yield neighbour
