"""How alike two terms are, and where they differ."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from auditor.symbolic.terms import display, expand, spell, subterms
from auditor.syntax.nodes import Node

_SHORT = 110  # characters, up to which a claim is shown whole
_OUTER_LEVELS = 4
_PARTS_OF_EXPRESSIONS = ("kw", "pair", "star", "format", "slice")


def tokens(term: Node) -> frozenset[Node]:
    nodes = list(subterms(term, open_large=False))
    large = [_tokens_of_large(node) for node in nodes if node[0] == "large"]
    return frozenset([_token(node) for node in nodes if node[0] != "large"]).union(*large)


@lru_cache(maxsize=512)
def _tokens_of_large(term: Node) -> frozenset[Node]:
    return tokens(expand(term))


def outline(term: Node) -> frozenset[Node]:
    """The tokens near the top, which say what is checked rather than how it was set up."""
    found, level = [], [term]
    for _ in range(_OUTER_LEVELS):
        found += [_token(node) for node in level if node and type(node[0]) is str]
        level = [part for node in level for part in node if type(part) is tuple]
    return frozenset(found)


def similarity(first: frozenset[Node], second: frozenset[Node]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


def most_like(term: Node, options: Sequence[Node]) -> Node:
    own = tokens(term) if len(options) > 1 else frozenset()
    return max(options, key=lambda each: similarity(own, tokens(each))) if own else options[0]


def before_and_after(old: Node, new: Node) -> tuple[str, str]:
    """The outermost parts of two terms that are short enough to read and show how they differ."""
    best = display(old), display(new)
    for parts in _differing_parts(old, new):
        texts = spell(parts[0]), spell(parts[1])
        if texts[0] != texts[1]:
            best = excerpts(*texts)
            if max(map(len, texts)) <= _SHORT:
                break
    return best


def innermost_difference(old: Node, new: Node) -> tuple[Node, Node]:
    return [(old, new), *_differing_parts(old, new)][-1]


def _differing_parts(old: Node, new: Node) -> Iterator[tuple[Node, Node]]:
    """The expressions on the way down to the first difference."""
    while True:
        old, new = expand(old), expand(new)
        if _is_expression(old) and _is_expression(new):
            yield old, new
        if old[:1] != new[:1] and (_is_expression(old) or _is_expression(new)):
            return
        pair = next(((a, b) for a, b in zip(old, new, strict=False) if a != b), None)
        if pair is None or not all(type(side) is tuple for side in pair):
            return
        if len(old) != len(new):
            return  # an item came or went, so those at one position aren't versions of each other
        old, new = pair


def excerpts(old: str, new: str) -> tuple[str, str]:
    """Two texts, cut down to where they first differ if they are long."""
    at = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )
    start = max(at - 50, 0) if max(len(old), len(new)) > 2 * _SHORT else 0

    def excerpt(text: str) -> str:
        part = text[start : start + 2 * _SHORT]
        return ("..." if start else "") + part + ("..." if len(text) > start + len(part) else "")

    return excerpt(old), excerpt(new)


def _is_expression(node: Node) -> bool:
    return bool(node) and type(node[0]) is str and node[0] not in _PARTS_OF_EXPRESSIONS


def _token(node: Node) -> Node:
    if node[0] == "ref":  # Code that moved is the same code.
        return ("ref", node[2] or node[1])
    return tuple([part for part in node if type(part) is not tuple and node[0] != "large"])
