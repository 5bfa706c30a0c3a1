"""How alike two terms are, and where they differ."""

from auditor.source.nodes import LITERALS, Node
from auditor.suite.checks.terms import display, expand, spell, subterms

_SHORT = 110  # characters, up to which a claim is shown whole
_OUTER_LEVELS = 4
_PARTS_OF_EXPRESSIONS = ("kw", "pair", "star", "format", "slice", "function", "type")


def tokens(term: Node) -> frozenset[object]:
    return frozenset(_token(node) for node in subterms(term))


def outline(term: Node) -> frozenset[object]:
    """The tokens near the top, which say what is checked rather than how it was set up."""
    found, level = [], [term]
    for _ in range(_OUTER_LEVELS):
        found += [_token(node) for node in level if node and type(node[0]) is str]
        level = [part for node in level for part in node if type(part) is tuple]
    return frozenset(found)


def likeness(first: frozenset[object], second: frozenset[object]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


def difference(old: Node, new: Node) -> tuple[Node, Node]:
    """The smallest expressions that hold all that differs between two terms."""
    best = old, new
    while len(old) == len(new):
        differing = [(a, b) for a, b in zip(old, new, strict=True) if a != b]
        if len(differing) != 1 or not all(type(side) is tuple for side in differing[0]):
            break
        old, new = map(expand, differing[0])
        if all(_is_expression(side) for side in (old, new)) and not (
            old[0] in LITERALS and len(display(best[0])) < _SHORT
        ):
            best = old, new
    return best


def before_and_after(old: Node, new: Node) -> tuple[str, str]:
    whole = display(old), display(new)
    if whole[0] != whole[1] and max(map(len, whole)) <= _SHORT:
        return whole
    parts = difference(old, new)
    return excerpts(spell(parts[0]), spell(parts[1]))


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


def _token(node: Node) -> object:
    return tuple([part for part in node if type(part) is not tuple and node[0] != "large"])
