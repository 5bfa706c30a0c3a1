"""The data in a term, apart from the form that it is put in."""

from collections.abc import Iterator

from auditor.symbolic.condensing import expand
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import library_call, root, subterms
from auditor.symbolic.terms import (
    Approx,
    AttributeTerm,
    BoolTerm,
    CallTerm,
    CompareTerm,
    DictTerm,
    DisplayTerm,
    Expectation,
    External,
    FunctionSummary,
    Large,
    PairTerm,
    Raises,
    Ref,
    Term,
    UnaryTerm,
)
from auditor.syntax.tree import FALSE, NONE, TRUE, Constant, Int, Node, Str, children

EXPECTED_CALL = "unittest.mock.call"
_EVERYDAY = frozenset({NONE, TRUE, FALSE, Int(0), Int(1), Str("")})  # A mock and a claim share these by chance.


def literals_in(term: Node) -> Iterator[Node]:
    """In order. The keys of a dict and the defaults of a stub belong to the form."""
    match term:
        case Constant() if term != NONE:
            yield term
        case Large():
            yield from literals_in(expand(term))
        case PairTerm(value=value) | FunctionSummary(result=value):
            yield from literals_in(value)
        case _:
            for part in children(term):
                yield from literals_in(part)


def keeps_data(old: Term, new: Term) -> bool:
    """Whether all of one term's literals are in another, in their order."""
    remaining = literals_in(new)
    return all(literal in remaining for literal in literals_in(old))


def expected_values(form: NormalForm) -> set[Constant]:
    """The distinctive literals that a test's claims hold, apart from the inputs of their calls."""
    claims = tuple(check.claim for check in form.checks)
    calls = {id(term) for term in subterms(claims) if type(term) is CallTerm}
    return {term for term in subterms(claims, closed=calls) if isinstance(term, Constant)} - _EVERYDAY


def expected_errors(form: NormalForm) -> set[Node]:
    """The types of exception that a test expects."""
    expected = tuple(check.claim.expected for check in form.checks if type(check.claim) is Raises)
    return {term for term in subterms(expected) if isinstance(term, (Ref, External))}


def expectation_of(claim: Node) -> object:
    """What a claim demands, with its subjects left blank."""
    match claim:
        case Large():
            return expectation_of(expand(claim))
        case Constant() | Ref() | External():
            return claim
        case Expectation():
            return type(claim), claim.expected, claim.pattern
        case AttributeTerm() if type(root(claim)) in (Ref, External):
            return claim
        case CallTerm(function=External(name="isinstance" | "len" | "all" | "any" | "hasattr") as function):
            return function, *map(expectation_of, claim.args)
        case CallTerm() if library_call(claim) == EXPECTED_CALL:
            return claim
        case CompareTerm(op=op) | UnaryTerm(op=op) | BoolTerm(op=op):
            return op, *map(expectation_of, children(claim))
        case DisplayTerm() | DictTerm() | PairTerm() | Approx():
            return type(claim), *map(expectation_of, children(claim))
    return None
