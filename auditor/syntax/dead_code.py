"""Conditions and statements whose outcome is known without running them."""

import operator
from collections.abc import Callable

from auditor.syntax.nodes import (
    BoolOp,
    Break,
    Compare,
    Continue,
    DictDisplay,
    Expr,
    If,
    ListDisplay,
    Raise,
    Return,
    TupleDisplay,
    UnaryOp,
)
from auditor.syntax.queries import final_name
from auditor.syntax.three_valued import all_true, any_true, negation
from auditor.syntax.tree import Constant, Int, Node, Str

JUMPS = (Return, Raise, Break, Continue)
_JUMP_TYPES = frozenset(JUMPS)
_COMPARISONS: dict[str, Callable[..., bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


def evaluate(test: Expr, leaf: Callable[[Expr], bool | None]) -> bool | None:
    """Three-valued logic over `not`, `and` and `or`. `leaf` answers for any other expression, or gives None."""
    if type(test) is UnaryOp and test.op == "not":
        return negation(evaluate(test.operand, leaf))
    if type(test) is BoolOp:
        answers = [evaluate(value, leaf) for value in test.values]
        return any_true(answers) if test.op == "or" else all_true(answers)
    return leaf(test)


def fixed_truth(test: Expr) -> bool | None:
    """The value that a condition always has at run time, if its text shows that."""
    return evaluate(test, _fixed_leaf)


def _fixed_leaf(test: Expr) -> bool | None:
    if type(test) is Compare:
        left, right = test.left, test.right
        are_alike = (type(left) is Int and type(right) is Int) or (type(left) is Str and type(right) is Str)
        if are_alike and test.op in _COMPARISONS and isinstance(left, Constant) and isinstance(right, Constant):
            return _COMPARISONS[test.op](left.value, right.value)
        return None
    if isinstance(test, Constant):
        return bool(test.value)
    if test in _EMPTY or final_name(test) == "TYPE_CHECKING":
        return False
    return None


_EMPTY = (ListDisplay(()), TupleDisplay(()), DictDisplay(()))


def always_jumps(statement: Node) -> bool:
    """Whether the statements after this one never run."""
    if type(statement) is not If:
        return type(statement) in _JUMP_TYPES
    truth = fixed_truth(statement.test)
    if truth is None:
        arms = [statement.body, statement.otherwise]
    else:
        arms = [statement.body if truth else statement.otherwise]
    return all(arm and always_jumps(arm[-1]) for arm in arms)
