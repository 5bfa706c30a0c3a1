"""The things that a claim is about."""

from collections.abc import Iterator, Sequence

from auditor.symbolic.condensing import expand
from auditor.symbolic.terms import (
    CONTAINERS,
    Approx,
    AttributeTerm,
    AwaitTerm,
    BinaryTerm,
    BoolTerm,
    CallTerm,
    CompareTerm,
    Expectation,
    External,
    Runs,
    SubscriptTerm,
    Term,
    UnaryTerm,
)
from auditor.syntax.tree import Constant

_MAX_DEPTH = 8
_NEVER_SUBJECTS = (Constant, External, *CONTAINERS)


def subjects(claim: Term, depth: int = 0) -> Iterator[Term]:
    """The claim and its subjects, from the outside in: `len(f(x).a) == 2`, `len(f(x).a)`, `f(x).a`, `f(x)`."""
    claim = expand(claim)
    if isinstance(claim, _NEVER_SUBJECTS):
        return
    yield claim
    if depth < _MAX_DEPTH:
        for part in _direct_subjects(claim):
            yield from subjects(part, depth + 1)


def _direct_subjects(term: Term) -> Sequence[Term]:
    if type(term) is CallTerm:
        if type(term.function) is AttributeTerm:
            return [term.function.value]
        return term.args[:2] if type(term.function) is External else []
    if type(term) is CompareTerm and term.op in ("in", "not in"):
        return [term.right, term.left]
    if isinstance(term, (CompareTerm, BinaryTerm)):
        return [term.left, term.right]
    if isinstance(term, (AttributeTerm, SubscriptTerm, AwaitTerm)):
        return [term.value]
    match term:
        case BoolTerm():
            return term.values
        case Expectation():
            return term.steps[-1:]
        case Approx(subject=inner) | Runs(step=inner) | UnaryTerm(operand=inner):
            return [inner]
    return []
