"""Production constants whose values a patch changes, and the checks that take what they expect from them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import is_dunder
from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import CLASSES, Approx, CallTerm, CompareTerm, Each, Raises, Ref, SubscriptTerm, Term
from auditor.symbolic.trace import Check, Guard
from auditor.syntax.module import Module
from auditor.syntax.nodes import DictDisplay, Display, Expr, Starred
from auditor.syntax.tree import Constant


class ChangedConstant(NamedTuple):
    qualname: str
    old: Expr
    new: Expr

    @property
    def only_grew(self) -> bool:
        return set(_members(self.old) or [self.old]) <= set(_members(self.new) or ())


def changed_constants(base: Project, head: Project, paths: Iterable[str]) -> dict[Ref, ChangedConstant]:
    found = {}
    for path in paths:
        before, after = dict(_constants(base.module(path))), dict(_constants(head.module(path)))
        for name, old in before.items():
            if (new := after.get(name, old)) != old:
                found[Ref(path, name)] = ChangedConstant(name, old, new)
    return found


def moved_expectation(check: Check, constants: Mapping[Ref, ChangedConstant]) -> ChangedConstant | None:
    """A changed constant that a check takes its expected value, its inputs or its condition from."""
    expected = _expected(check.claim)
    if any(isinstance(term, (CallTerm, SubscriptTerm, *CLASSES)) for term in subterms(expected)):
        expected = ()  # There, the constant may well be an input.
    conditions = tuple(guard.term for guard in check.guards)
    for term in subterms((expected, conditions)):
        if type(term) is not Ref or term not in constants:
            continue
        if not constants[term].only_grew or _is_expected_whole(term, expected, check):
            return constants[term]
    return None


def _is_expected_whole(constant: Ref, expected: tuple[Term, ...], check: Check) -> bool:
    """As opposed to one item at a time, in a loop that still checks each of the old items."""
    is_looped_over = Guard("over", constant) in check.guards
    single_items = {id(term) for term in subterms(expected) if is_looped_over and term == Each(constant)}
    return constant in subterms(expected, closed=single_items)


def _expected(claim: Term) -> tuple[Term, ...]:
    match claim:
        case CompareTerm(op="in" | "not in"):
            return (claim.left,)
        case CompareTerm():
            return (claim.right,)
        case Approx():
            return (claim.expected, claim.relative, claim.absolute)
        case Raises():
            return (claim.pattern,)
    return ()


def _constants(module: Module) -> Iterator[tuple[str, Expr]]:
    """The literals and written-out containers, apart from version numbers, which every release changes."""
    for definition in module.definitions():
        if definition.kind != "variable" or is_dunder(definition.name) or "version" in definition.name.lower():
            continue
        if "." in definition.qualname and not definition.name.isupper():
            continue
        value = assigned(definition)
        if value and (isinstance(value, Constant) or _members(value) is not None):
            yield definition.qualname, value


def _members(value: Expr) -> tuple[Expr, ...] | None:
    """What iterating over a container yields, if it is written out in full."""
    if isinstance(value, Display):
        return None if Starred in map(type, value.items) else value.items
    if type(value) is DictDisplay:
        keys = tuple(pair.key for pair in value.pairs if pair.key is not None)
        return keys if len(keys) == len(value.pairs) else None
    return None
