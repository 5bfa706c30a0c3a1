"""Sets of small numbers, held as the bits of an integer."""

from collections.abc import Iterable, Iterator
from itertools import compress, count
from typing import TypeVar

T = TypeVar("T")

_BIT_VALUES = bytes.maketrans(b"01", b"\0\1")


def selected(items: Iterable[T], bits: int) -> Iterator[T]:
    """The items at the positions whose bits are set."""
    lowest_first = f"{bits:b}"[::-1]
    return compress(items, lowest_first.encode().translate(_BIT_VALUES))


def members(bits: int) -> list[int]:
    return list(selected(count(), bits))
