"""Sets of small numbers, held as the bits of an integer."""

from collections.abc import Iterable, Iterator
from itertools import compress, count
from typing import TypeVar

T = TypeVar("T")

_BIT_VALUES = bytes.maketrans(b"01", b"\0\1")


def selected(items: Iterable[T], bits: int) -> Iterator[T]:
    return compress(items, f"{bits:b}"[::-1].encode().translate(_BIT_VALUES))


def members(bits: int) -> list[int]:
    return list(selected(count(), bits))
