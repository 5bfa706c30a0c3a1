"""A check that gave way to a weaker one about the same subject."""

from collections.abc import Container, Sequence

from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.cause import Cause
from auditor.survival.implication import implies
from auditor.survival.located_check import LocatedCheck
from auditor.survival.reasons import Doubt, Reason
from auditor.symbolic.logic import negate, truth
from auditor.symbolic.queries import library_call
from auditor.symbolic.terms import CompareTerm, Expectation, Term, UnaryTerm, call
from auditor.syntax.tree import FALSE, NONE, TRUE, fields


def loosened(
    index: CheckIndex, old: LocatedCheck, successors: Sequence[str], fresh: Container[int]
) -> tuple[Cause, LocatedCheck] | None:
    """The cause, and the weaker check. `fresh` has the ids of the checks at head that nothing accounts for yet."""
    related = [new for new in index.about(old, successors) if id(new.check) in fresh]
    looser = [
        new for new in related if implies(old.claim, new.claim, index.project) and _same_block(old.claim, new.claim)
    ]
    # A new value for the same subject makes this a rewrite, whatever looser checks came with it.
    if not looser or any(new not in looser and _start_alike(old.claim, new.claim) for new in related):
        return None
    new = looser[0]
    doubt = None
    if len({each.check.site for each in looser}) > 1:
        doubt = Doubt.MADE_UP_FOR  # Together they may say as much.
    elif _is_idiom(old.claim, new.claim):
        doubt = Doubt.IDIOM
    return Cause(Reason.LOOSER, (old,), old.claim, new.claim, doubt, match=new), new


def _same_block(old: Term, new: Term) -> bool:
    """Whether a `raises` or `warns` block still holds the same steps. True for any other claim."""
    return not isinstance(old, Expectation) or (isinstance(new, Expectation) and new.steps == old.steps)


def _start_alike(old: Term, new: Term) -> bool:
    """Whether two claims agree in their first two fields, as comparisons with one operator and subject do."""
    if type(old) is CompareTerm and type(new) is CompareTerm and {old.op, new.op} == {"==", "is"}:
        return old.left == new.left
    return type(old) is type(new) and fields(old)[:2] == fields(new)[:2]


def _is_idiom(old: Term, new: Term) -> bool:
    """A rewrite that linters ask for, or that is only looser for a type that the subject is unlikely to have."""
    if type(old) is not CompareTerm:
        return new == CompareTerm("is not", old, NONE)
    subject, expected = old.left, old.right
    if new in (subject, negate(subject)):  # `== True`, `== ""` and `== []`
        return expected in (TRUE, FALSE) or (old.op == "==" and truth(expected) is False)
    if library_call(subject) == "len" and type(new) is UnaryTerm and new.op == "not":
        return True
    has_same_sides = type(new) is CompareTerm and (new.left, new.right) == (subject, expected)
    if has_same_sides and old.op == "is" and expected != NONE:
        return True
    return new == CompareTerm("==", call("list", subject), expected)
