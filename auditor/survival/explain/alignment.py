"""A diff of two lists of nodes, which sets each edited node beside its old version."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from auditor.survival.similarity import Tokens, similarity
from auditor.survival.trees import common_length
from auditor.syntax.tree import Node

_EDITED_SIMILARITY = 0.5
_MAX_PAIRED = 400
_MAX_ALIGNED = 2000  # Beyond this many differing items, aligning them could take seconds.


class Replacement(NamedTuple):
    gone: tuple[Node, ...]
    added: tuple[Node, ...]


def align(old: Sequence[Node], new: Sequence[Node], tokens_of: Callable[[Node], Tokens]) -> Iterator[Replacement]:
    for hunk in _hunks(tuple(old), tuple(new)):
        yield from _split(hunk.gone, hunk.added, tokens_of)


def _hunks(old: tuple[Node, ...], new: tuple[Node, ...]) -> Iterator[Replacement]:
    start = common_length(old, new)
    old, new = old[start:], new[start:]
    end = common_length(old[::-1], new[::-1])
    old, new = old[: len(old) - end], new[: len(new) - end]
    if min(len(old), len(new)) < 2 or len(old) + len(new) > _MAX_ALIGNED:
        yield Replacement(old, new)
        return
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            yield Replacement(old[old_start:old_end], new[new_start:new_end])


def _split(old: tuple[Node, ...], new: tuple[Node, ...], tokens_of: Callable[[Node], Tokens]) -> Iterator[Replacement]:
    """Where nodes came or went beside edited ones, split the hunk at its most similar pair."""
    if len(old) != len(new) and 0 < len(old) * len(new) <= _MAX_PAIRED:
        old_tokens, new_tokens = list(map(tokens_of, old)), list(map(tokens_of, new))
        score, i, j = max(
            (similarity(first, second), i, j)
            for i, first in enumerate(old_tokens)
            for j, second in enumerate(new_tokens)
        )
        if score >= _EDITED_SIMILARITY:
            yield from _split(old[:i], new[:j], tokens_of)
            yield Replacement((old[i],), (new[j],))
            yield from _split(old[i + 1 :], new[j + 1 :], tokens_of)
            return
    if old or new:
        yield Replacement(old, new)
