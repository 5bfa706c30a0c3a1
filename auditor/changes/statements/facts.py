"""What is known on a path, as facts that are the same however its conditions are written."""

from typing import NamedTuple

from auditor.syntax.nodes import BoolOp, Compare, UnaryOp
from auditor.syntax.tree import Node

_POSITIVE = {"!=": "==", "not in": "in", "is not": "is", ">=": "<", "<=": ">"}


class Fact(NamedTuple):
    subject: "Node | frozenset[Fact]"  # a condition's form, or some facts taken together
    holds: bool


def facts_of(test: Node, holds: bool) -> frozenset[Fact]:
    """What is known when a condition's form is true, or false."""
    match test:
        case UnaryOp(op="not"):
            return facts_of(test.operand, not holds)
        case Compare() if test.op in _POSITIVE:
            return facts_of(Compare(_POSITIVE[test.op], test.left, test.right), not holds)
        case BoolOp() if (test.op == "and") == holds:
            return frozenset().union(*(facts_of(value, holds) for value in test.values))
        case BoolOp():  # All that is known is that the opposite facts don't hold together.
            return frozenset([Fact(facts_of(test, not holds), holds=False)])
    return frozenset([Fact(test, holds)])


def subjects_of(test: Node) -> set[object]:
    """Everything that a condition's form can give a fact about."""
    return {fact.subject for holds in (True, False) for fact in facts_of(test, holds)}


def exclude_each_other(first: frozenset[Fact], second: frozenset[Fact]) -> bool:
    """Whether no run can be on both paths."""
    for known, other in ((first, second), (second, first)):
        for subject, holds in known:
            if Fact(subject, not holds) in other or (not holds and isinstance(subject, frozenset) and subject <= other):
                return True
    return False


def is_part_of_any(fact: Fact, facts: frozenset[Fact]) -> bool:
    """Whether one of some facts is a weaker form of this one, made by adding an alternative to it."""
    opposite = Fact(fact.subject, not fact.holds)
    return any(isinstance(subject, frozenset) and opposite in subject for subject, _ in facts)
