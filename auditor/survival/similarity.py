"""How alike two trees are, by the tokens that they share."""

from collections.abc import Sequence
from functools import lru_cache

from auditor.survival.trees import is_tree, parts_of
from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import Large, Ref, Term
from auditor.syntax.tree import SCALARS, Constant, Node, Tree, fields

# A node without the nodes inside it: a literal, a reference to production code, or a node's type and plain fields.
Token = Constant | Ref | tuple[object, ...]
Tokens = frozenset[Token]

_OUTER_LEVELS = 4


def tokens(tree: Tree) -> Tokens:
    found: set[Token] = set()
    for node in subterms(tree, open_large=False):
        if type(node) is Large:
            found |= _tokens_of_large(node)
        else:
            found.add(_token(node))
    return frozenset(found)


@lru_cache(maxsize=512)
def _tokens_of_large(term: Large) -> Tokens:
    return tokens(expand(term))


def outer_tokens(term: Term) -> Tokens:
    """The tokens near the top, which say what is checked rather than how it was set up."""
    found: set[Token] = set()
    level: list[Tree] = [term]
    for _ in range(_OUTER_LEVELS):
        found.update(_token(tree) for tree in level if isinstance(tree, Node))
        level = [part for tree in level for part in parts_of(tree) if is_tree(part)]
    return frozenset(found)


def production_code(found: Tokens) -> Tokens:
    return frozenset(token for token in found if type(token) is Ref)


def similarity(first: Tokens, second: Tokens) -> float:
    """From 0 to 1."""
    if not first and not second:
        return 1.0
    return len(first & second) / len(first | second)


def share_found(own: Tokens, other: Tokens) -> float:
    """How much of `own` is in `other`. Unlike similarity, this stays high where one test takes in many."""
    return len(own & other) / len(own) if own else 0


def most_like(term: Term, options: Sequence[Term]) -> Term:
    if len(options) == 1:
        return options[0]
    own = tokens(term)
    return max(options, key=lambda option: similarity(own, tokens(option)))


def _token(node: Node) -> Token:
    if type(node) is Ref:
        return Ref("", node.qualname or node.path)  # Code that moved is the same code.
    if isinstance(node, Constant):
        return node
    return (type(node), *[part for part in fields(node) if type(part) in SCALARS])
