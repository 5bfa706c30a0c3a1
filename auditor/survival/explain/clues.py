"""The names, values and operators that a piece of code and the term made from it would have in common."""

from collections.abc import Iterable

from auditor.survival.explain.cause import Cause
from auditor.survival.term_diff import innermost_difference
from auditor.symbolic.queries import last_name, subterms
from auditor.symbolic.terms import BinaryTerm, CompareTerm, External, KeywordTerm
from auditor.syntax.nodes import Attribute, BinaryOp, Compare, FunctionDef, Keyword, Name, Parameter
from auditor.syntax.tree import AnyConstant, Node, Tree

DISABLING_WORDS = frozenset(
    "skip skipif skipIf skipUnless skipTest SkipTest importorskip xfail expectedFailure flaky parametrize".split()
)


def clues_to(cause: Cause) -> set[object]:
    """What the edit that is behind a cause is likely to have added or taken away."""
    if cause.guard is not None:
        clues = clues_in(cause.guard.term)
        return clues | DISABLING_WORDS if cause.disables else clues
    if cause.old and cause.new:
        old, new = innermost_difference(cause.old, cause.new)
        return clues_in(old) ^ clues_in(new)
    return clues_in(cause.old or cause.new or ())


def clues_in(tree: Tree) -> set[object]:
    """For syntax and terms alike."""
    return {clue for node in subterms(tree) for clue in _own_clues(node)} - {""}


def _own_clues(node: Node) -> Iterable[object]:
    if isinstance(node, AnyConstant):
        return [node.value]
    if isinstance(node, Name):
        return [node.id]
    if isinstance(node, (Attribute, Keyword, KeywordTerm, Parameter, FunctionDef)):
        return [node.name]
    if isinstance(node, (Compare, CompareTerm, BinaryOp, BinaryTerm)):
        return [node.op]
    if isinstance(node, External):
        return node.name.split(".")
    return [last_name(node)]
