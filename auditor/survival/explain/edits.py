"""The statements and table rows that differ between two versions of a definition."""

import difflib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.survival.term_diff import similarity, tokens
from auditor.symbolic.terms import CONTAINERS
from auditor.syntax.nodes import Node, body_of, pack

# For each compound statement, the parts that are lists of statements, handlers, cases or decorators.
_BLOCKS = {
    "def": (3, 4),
    "class": (4, 5),
    "if": (2, 3),
    "while": (2, 3),
    "for": (3, 4),
    "try": (1, 2, 3, 4),
    "except": (3,),
    "with": (2,),
    "match": (2,),
    "case": (3,),
}
_LONG_FROM_BYTES = 300  # packed, which is about a line of text
_EDITED_LIKENESS = 0.5
_MAX_PAIRED = 400
_MAX_ALIGNED = 2000  # beyond this many differing items, aligning them could take seconds


class Edit(NamedTuple):
    old: tuple[Node, ...]
    new: tuple[Node, ...]


def edits_between(old: Sequence[Node], new: Sequence[Node]) -> Iterator[Edit]:
    """Of two lists of statements or items."""
    for gone, added in (part for hunk in _hunks(old, new) for part in _split(hunk)):
        if len(gone) != len(added):
            yield Edit(gone, added)
            continue
        for first, second in zip(gone, added, strict=True):
            if first[0] != second[0]:
                yield Edit((first,), (second,))
            elif first[0] in _BLOCKS:
                yield from _in_compound(_opened(first), _opened(second))
            else:
                yield from _in_simple(first, second)


def _hunks(old: Sequence[Node], new: Sequence[Node]) -> Iterator[Edit]:
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    old, new = tuple(old[start : len(old) - end]), tuple(new[start : len(new) - end])
    if min(len(old), len(new)) < 2 or len(old) + len(new) > _MAX_ALIGNED:
        yield Edit(old, new)
        return
    matcher = difflib.SequenceMatcher(None, list(map(pack, old)), list(map(pack, new)), autojunk=False)
    yield from (Edit(old[a:b], new[c:d]) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal")


def _split(hunk: Edit) -> Iterator[Edit]:
    """Where statements came or went beside edited ones, set each edited one apart with its old version."""
    old, new = hunk
    if len(old) != len(new) and 0 < len(old) * len(new) <= _MAX_PAIRED:
        words = [[tokens(_opened(each)) for each in side] for side in hunk]
        score, i, j = max((similarity(a, b), i, j) for i, a in enumerate(words[0]) for j, b in enumerate(words[1]))
        if score >= _EDITED_LIKENESS:
            for part in (
                (slice(i), slice(j)),
                (slice(i, i + 1), slice(j, j + 1)),
                (slice(i + 1, None), slice(j + 1, None)),
            ):
                yield from _split(Edit(old[part[0]], new[part[1]]))
            return
    if old or new:
        yield hunk


def _common_length(old: Sequence[Node], new: Sequence[Node]) -> int:
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def _opened(statement: Node) -> Node:
    """With its body unpacked, and without the annotations and docstring, which no test depends on."""
    if statement[0] == "def":
        return (*statement[:3], _with_sign(statement[3]), body_of(statement), statement[5], (), None)
    return (*statement[:4], _with_sign(statement[4]), statement[5], None) if statement[0] == "class" else statement


def _with_sign(decorators: Node) -> Node:
    return tuple(("unary", "@", each) for each in decorators)


def _in_compound(old: Node, new: Node) -> Iterator[Edit]:
    blocks = _BLOCKS[old[0]]
    headers = [tuple(() if at in blocks else part for at, part in enumerate(side)) for side in (old, new)]
    if headers[0] != headers[1]:
        yield from _in_simple(*headers)
    for at in blocks:
        yield from edits_between(old[at], new[at])


def _in_simple(old: Node, new: Node) -> Iterator[Edit]:
    """A long statement that differs only inside its tables is quoted by the rows."""
    tables = list(_differing_tables(old, new)) if max(len(pack(old)), len(pack(new))) >= _LONG_FROM_BYTES else [None]
    if None in tables:
        yield Edit((old,), (new,))
    else:
        yield from (edit for pair in tables if pair for edit in edits_between(*pair))


def _differing_tables(old: Node, new: Node) -> Iterator[tuple[Node, Node] | None]:
    """The items of each outermost container that differs, and None for any other difference."""
    if old[:1] == new[:1] and old and type(old[0]) is str and old[0] in CONTAINERS:
        yield old[1], new[1]
    elif len(old) != len(new):
        yield None
    else:
        for first, second in zip(old, new, strict=True):
            if first != second:
                yield from _differing_tables(first, second) if type(first) is type(second) is tuple else [None]
