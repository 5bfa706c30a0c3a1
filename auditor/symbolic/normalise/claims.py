"""Split an asserted term into claims: the separate things that it says, each in one spelling."""

from collections.abc import Iterator
from typing import Literal

from auditor.symbolic.logic import negate, truth
from auditor.symbolic.normalise.comparisons import ZERO, approx, as_approx, comparison
from auditor.symbolic.normalise.folding import set_of
from auditor.symbolic.queries import items
from auditor.symbolic.terms import (
    AttributeTerm,
    BoolTerm,
    CallTerm,
    CompareTerm,
    ComprehensionTerm,
    External,
    ListTerm,
    Over,
    SetTerm,
    Term,
    TupleTerm,
    UnaryTerm,
    When,
)
from auditor.syntax.tree import FALSE, TRUE, Constant, Int, Singleton, sort_key

__all__ = ["LOOP_GUARDS", "ZERO", "Loops", "approx", "split"]

Loops = tuple[tuple[Literal["over", "if"], Term], ...]  # each the kind and term of a guard
LOOP_GUARDS: dict[type, Literal["over", "if"]] = {Over: "over", When: "if"}  # by the type of a comprehension's clause


def split(term: Term, loops: Loops = ()) -> Iterator[tuple[Term, Loops]]:
    """The separate claims in an asserted term, each with the loops that it ranges over. None is trivially true."""
    if type(term) is CompareTerm:
        yield from _split_comparison(term, loops)
        return
    if (known := truth(term)) is not None:
        if not known:
            yield FALSE, loops
        return
    match term:
        case BoolTerm(op="and", values=parts):
            for part in parts:
                yield from split(part, loops)
        case BoolTerm(op="or", values=parts):
            if claim := _any_of(parts):
                yield claim, loops
        case CallTerm(function=External(name="bool"), args=(inner,), keywords=()):
            yield from split(inner, loops)
        case CallTerm(function=External(name="all"), args=(ComprehensionTerm() as each,), keywords=()):
            yield from split(each.element, loops + _loops_of(each))
        case UnaryTerm(
            op="not", operand=CallTerm(function=External(name="any"), args=(ComprehensionTerm() as each,), keywords=())
        ):
            yield from split(negate(each.element), loops + _loops_of(each))
        case _:
            yield _single_claim(term), loops


def _split_comparison(term: CompareTerm, loops: Loops) -> Iterator[tuple[Term, Loops]]:
    op, left, right = term.op, term.left, term.right
    if op == "not in" and (excluded := _literal_members(right)):
        for value in excluded:
            yield comparison("!=", left, value), loops
    elif op in ("is", "==") and (tested := _tested_for_truth(left, right)):
        yield from split(tested, loops)
    elif op == "==" and (pairs := _paired_items(left, right)):
        for first, second in pairs:
            if first is not second:
                yield from _split_comparison(CompareTerm("==", first, second), loops)
    elif (claim := comparison(op, left, right)) != TRUE:
        yield claim, loops


def _literal_members(term: Term) -> tuple[Term, ...]:
    """The members of a set that holds only literals."""
    if type(term) is SetTerm and all(isinstance(item, Constant) for item in term.items):
        return term.items
    return ()


def _tested_for_truth(left: Term, right: Term) -> Term | None:
    """`x` for `bool(x) is True`, and `not x` for `bool(x) is False`."""
    if type(right) is Singleton and isinstance(right.value, bool):
        match left:
            case CallTerm(function=External(name="bool"), args=(inner,), keywords=()):
                return inner if right.value else negate(inner)
    return None


def _paired_items(left: Term, right: Term) -> list[tuple[Term, Term]]:
    """The items of two lists, or of two tuples, that are written out and equally long."""
    if type(left) is not type(right) or type(left) not in (ListTerm, TupleTerm):
        return []
    left_items, right_items = items(left), items(right)
    if left_items is None or right_items is None or len(left_items) != len(right_items):
        return []
    return list(zip(left_items, right_items, strict=True))


def _any_of(parts: tuple[Term, ...]) -> Term | None:
    """The claim that one of some terms is true, or None if one always is."""
    options: set[Term] = set()
    for part in parts:
        claims = tuple(claim for claim, _ in split(part))
        if not claims or negate(part) in parts:
            return None
        options.add(claims[0] if len(claims) == 1 else BoolTerm("and", claims))
    ordered = tuple(sorted(options, key=sort_key))
    return _as_membership(ordered) or BoolTerm("or", ordered)


def _as_membership(options: tuple[Term, ...]) -> Term | None:
    """`x in {1, 2}` for `x == 1 or x == 2`."""
    equalities = [each for each in options if type(each) is CompareTerm and each.op == "=="]
    if not equalities or len(equalities) < len(options):
        return None
    subject = equalities[0].left
    if all(each.left == subject and isinstance(each.right, Constant) for each in equalities):
        return CompareTerm("in", subject, set_of(each.right for each in equalities))
    return None


def _loops_of(comprehension: ComprehensionTerm) -> Loops:
    return tuple((LOOP_GUARDS[type(clause)], clause.term) for clause in comprehension.clauses)


def _single_claim(term: Term) -> Term:
    """A term that can't be split, as a comparison if it is one in disguise."""
    match term:
        case CallTerm(function=External(name="numpy.array_equal"), args=(left, right), keywords=()):
            return comparison("==", left, right)
        case CallTerm():
            return as_approx(term) or term
        case AttributeTerm(value=mock, name="called"):
            return CompareTerm(">=", AttributeTerm(mock, "call_count"), Int(1))
        case UnaryTerm(op="not", operand=AttributeTerm(value=mock, name="called")):
            return CompareTerm("==", AttributeTerm(mock, "call_count"), ZERO)
    return term
