"""A set for which asking about one member is much cheaper than listing them all."""

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cached_property
from typing import Generic, TypeVar, cast

Member = TypeVar("Member")
Other = TypeVar("Other")


class LazySet(Set[Member], Generic[Member]):
    """`in` and `&` ask about single members. Iterating, `len` and truth list them all."""

    def __init__(self, holds: Callable[[Member], bool], find_all: Callable[[], Set[Member]]) -> None:
        self._holds = holds
        self._find_all = find_all

    def __contains__(self, member: object) -> bool:
        return self._holds(cast(Member, member))  # `Set` must accept any object here.

    def __iter__(self) -> Iterator[Member]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    @cached_property
    def _members(self) -> Set[Member]:
        return self._find_all()

    @classmethod
    def _from_iterable(cls, members: Iterable[Other]) -> frozenset[Other]:
        """What `Set`'s operators make their results with."""
        return frozenset(members)
