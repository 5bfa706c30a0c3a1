"""Three-valued logic on terms: true, false, or not known."""

from collections.abc import Iterable

from auditor.symbolic.queries import items
from auditor.symbolic.terms import (
    CLASSES,
    CONTAINERS,
    FUNCTIONS,
    BoolTerm,
    CompareTerm,
    ComprehensionTerm,
    Term,
    UnaryTerm,
)
from auditor.syntax.nodes import BoolOperator
from auditor.syntax.tree import FALSE, TRUE, Constant

_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in", "<": ">=", ">": "<="}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_CONTAINER_TYPES = frozenset(CONTAINERS)
_ALWAYS_TRUE = frozenset((*FUNCTIONS, *CLASSES))


def truth(term: Term) -> bool | None:
    """Whether a term is true, or None if that can't be told from the term alone."""
    if isinstance(term, Constant):
        return bool(term.value)
    if type(term) in _CONTAINER_TYPES:
        members = items(term)
        return None if members is None else bool(members)
    if type(term) in _ALWAYS_TRUE or (type(term) is ComprehensionTerm and term.kind == "generator"):
        return True
    if type(term) is BoolTerm and term.values:
        deciding = term.op == "or"
        if truth(term.values[-1]) is deciding:  # `x and False`
            return deciding
    return None


def negate(term: Term) -> Term:
    if (known := truth(term)) is not None:
        return FALSE if known else TRUE
    if type(term) is CompareTerm:
        return CompareTerm(_OPPOSITES[term.op], term.left, term.right)
    if type(term) is BoolTerm:
        return BoolTerm("or" if term.op == "and" else "and", tuple(map(negate, term.values)))
    if type(term) is UnaryTerm and term.op == "not":
        return term.operand
    return UnaryTerm("not", term)


def combine(op: BoolOperator, terms: Iterable[Term]) -> Term:
    """The "and" or "or" of some conditions, without those whose truth is known."""
    deciding = op == "or"
    unknown: list[Term] = []
    for term in terms:
        known = truth(term)
        if known is deciding:
            return TRUE if deciding else FALSE
        if known is not None:
            continue
        if type(term) is BoolTerm and term.op == op:
            unknown += term.values
        else:
            unknown.append(term)
    if not unknown:
        return FALSE if deciding else TRUE
    return unknown[0] if len(unknown) == 1 else BoolTerm(op, tuple(unknown))
