"""Where two terms, or two pieces of syntax, differ."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from auditor.survival.trees import common_length, have_same_shape, is_tree, parts_of
from auditor.symbolic.printing import shorten, spell
from auditor.symbolic.terms import FormatTerm, KeywordTerm, Large, Over, PairTerm, SliceTerm, StarredTerm, Term, When
from auditor.syntax.nodes import FormattedValue, Keyword, Pair, Slice, Starred
from auditor.syntax.printing import show
from auditor.syntax.tree import Node, Tree

_SHORT = 110  # characters, up to which a claim is shown whole
_MAX_EXCERPT = 2 * _SHORT
# These can't be read apart from the expression that holds them.
_FRAGMENTS = (KeywordTerm, PairTerm, StarredTerm, FormatTerm, SliceTerm, Keyword, Pair, Starred, FormattedValue, Slice)


class Quotes(NamedTuple):
    before: str | None
    after: str | None


def before_and_after(old: Node, new: Node) -> Quotes:
    """The outermost parts of two trees that are short enough to read and show how they differ."""
    best = Quotes(shorten(_write(old)), shorten(_write(new)))
    for old_part, new_part in _differing_parts(old, new):
        before, after = _write(old_part), _write(new_part)
        if before != after:
            best = excerpts(before, after)
            if max(len(before), len(after)) <= _SHORT:
                break
    return best


def innermost_difference(old: Node, new: Node) -> tuple[Node, Node]:
    *_, innermost = (old, new), *_differing_parts(old, new)
    return innermost


def excerpts(old: str, new: str, width: int = _MAX_EXCERPT) -> Quotes:
    """Two texts, cut down to where they first differ if they are longer than `width`."""
    start = 0
    if max(len(old), len(new)) > width:
        start = max(common_length(old, new) - width // 4, 0)
    return Quotes(_excerpt(old, start, start + width), _excerpt(new, start, start + width))


def _excerpt(text: str, start: int, end: int) -> str:
    opening = "..." if start else ""
    closing = "..." if len(text) > end else ""
    return opening + text[start:end] + closing


def _differing_parts(old: Tree, new: Tree) -> Iterator[tuple[Node, Node]]:
    """The expressions on the way down to the first difference."""
    while True:
        old, new = _expanded(old), _expanded(new)
        if isinstance(old, Node) and isinstance(new, Node) and not _is_fragment(old) and not _is_fragment(new):
            yield old, new
        if not have_same_shape(old, new):
            return  # If an item came or went, those at one position aren't versions of each other.
        pairs = zip(parts_of(old), parts_of(new), strict=True)
        old_part, new_part = next(((first, second) for first, second in pairs if first != second), (None, None))
        if not is_tree(old_part) or not is_tree(new_part):
            return
        old, new = old_part, new_part


@lru_cache(maxsize=128)  # Many tests can differ in the same large part.
def _write(node: Node) -> str:
    return spell(node) if isinstance(node, Term | Over | When) else show(node)


def _expanded(tree: Tree) -> Tree:
    return tree.digest.term if type(tree) is Large else tree


def _is_fragment(node: Node) -> bool:
    return isinstance(node, _FRAGMENTS)
