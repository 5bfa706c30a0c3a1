"""The production code that some checks and their runs name, in the terms of the name graph."""

from collections.abc import Iterable

from auditor.project.symbol import Symbol
from auditor.reach.protocols import UNTRACED_TRIGGERS, triggers_of_external, triggers_of_string
from auditor.survival.located_check import LocatedCheck
from auditor.survival.model import CheckedSymbols
from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, CompareTerm, External, Ref, SubscriptTerm, UnaryTerm
from auditor.syntax.tree import Node, Str
from auditor.syntax.uses import operator_name


def checked_symbols(checks: list[LocatedCheck]) -> CheckedSymbols:
    claims = [each.claim for each in checks]
    steps = [step for run in {each.run for each in checks} for step in run.distinct_steps]
    terms = list(subterms((*claims, *steps)))
    symbols = frozenset(Symbol(term.path, term.qualname) for term in terms if type(term) is Ref)
    return CheckedSymbols(symbols, frozenset(UNTRACED_TRIGGERS).union(*map(_attributes_used, terms)))


def _attributes_used(term: Node) -> Iterable[str]:
    """Operators count too, and so does whatever else may call a special method."""
    if type(term) is AttributeTerm:
        return [term.name]
    if type(term) is External:
        return triggers_of_external(term.name)
    if type(term) is Str:
        return triggers_of_string(term.value)
    if type(term) is SubscriptTerm:
        return ["[]"]
    if isinstance(term, (BinaryTerm, UnaryTerm, CompareTerm)):
        return [operator_name(term.op)]
    return []
