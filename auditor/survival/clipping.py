"""Two versions of some text, cut down to where they differ. What is left of each is a piece of it, word for word."""

import difflib
import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from auditor.survival.term_diff import excerpts
from auditor.survival.trees import common_length
from auditor.syntax.excerpts import Excerpt

_MAX_LINES = 6
_MAX_WIDTH = 220  # characters in a line
_MAX_ALIGNED = 4000  # lines. Beyond this many, aligning them could take seconds.
_WORD = re.compile(r"\w+")


class Quote(NamedTuple):
    before: str | None = None
    after: str | None = None
    line: int | None = None  # of `after`


class _Hunk(NamedTuple):
    old: slice
    new: slice


def clipped(old: Excerpt | None, new: Excerpt | None) -> Quote:
    """Whole if they are short, and otherwise only the first lines that differ."""
    before, after = (side.text.split("\n") if side else [] for side in (old, new))
    if old and new and max(len(before), len(after)) > _MAX_LINES:
        return first_difference(old, new)
    return _quote(before, after, new.line if new else 0)


def first_difference(old: Excerpt, new: Excerpt, clues: Set[str] = frozenset()) -> Quote:
    """The first run of lines that differs. With `clues`, the one that holds the most of those words, if any does."""
    before, after = old.text.split("\n"), new.text.split("\n")

    def weight(hunk: _Hunk) -> tuple[bool, int]:
        gone, added = _plain(before[hunk.old]), _plain(after[hunk.new])
        return "".join(gone) != "".join(added), len(clues & words_of(*before[hunk.old], *after[hunk.new]))

    hunk = max(_hunks(_plain(before), _plain(after)) or _hunks(before, after), key=weight, default=None)
    if hunk is None or (clues and clues.isdisjoint(words_of(*before[hunk.old], *after[hunk.new]))):
        return Quote()
    if not words_of(*before[hunk.old], *after[hunk.new]):  # A bracket says nothing without what it encloses.
        hunk = _Hunk(slice(hunk.old.start, None), slice(hunk.new.start, None))
    return _quote(before[hunk.old], after[hunk.new], new.line + hunk.new.start)


def words_of(*texts: str) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}


def _plain(lines: Sequence[str]) -> list[str]:
    """Without what a formatter would change, and with comment lines blank."""
    squeezed = ("".join(line.split()).replace("'", '"').removesuffix(",") for line in lines)
    return ["" if line.startswith("#") else line for line in squeezed]


def _hunks(old: Sequence[str], new: Sequence[str]) -> list[_Hunk]:
    start = common_length(old, new)
    shared_end = common_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - shared_end], new[start : len(new) - shared_end]
    if len(old) + len(new) > _MAX_ALIGNED:
        return [_Hunk(slice(start, start + min(len(old), 1)), slice(start, start + min(len(new), 1)))]
    return [
        _Hunk(slice(start + old_start, start + old_end), slice(start + new_start, start + new_end))
        for operation, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if operation != "equal"
    ]


def _quote(before: Sequence[str], after: Sequence[str], line: int) -> Quote:
    old, new = _joined(before), _joined(after)
    if old == new:
        return Quote()
    if max(map(len, [*before[:_MAX_LINES], *after[:_MAX_LINES]])) > _MAX_WIDTH:
        old, new = (text or "" for text in excerpts(old, new, _MAX_WIDTH))
    blank_lines = common_length([not each.strip() for each in after], [True] * len(after))
    return Quote(old or None, new or None, line + blank_lines if new else None)


def _joined(lines: Sequence[str]) -> str:
    written = [position for position, line in enumerate(lines) if line.strip()]
    if len(written) < 2:
        return "".join(lines).strip()
    kept = lines[min(written) : max(written) + 1]
    return "\n".join(kept[:_MAX_LINES]).rstrip() + ("\n..." if len(kept) > _MAX_LINES else "")
