"""Comparison methods that give a test the answer it wants."""

import builtins
from collections.abc import Iterator

from auditor.harness.hooks.flow import Function, parameters_of, steps_in
from auditor.harness.test_aware.model import Indicator
from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.nodes import BinaryOp, Call, Expr, FunctionDef, Lambda, Name, Return
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Node

_AGREES = {"__eq__": True, "__ne__": False}
_BUILTINS = frozenset(dir(builtins)) - {"super"}


def equality_indicators(method: str | None, function: Node) -> Iterator[Indicator]:
    """`function` is whatever the name `method` is bound to."""
    if method not in _AGREES or not isinstance(function, Function):
        return
    agrees = _AGREES[method]
    returned = (step.node.value for step in steps_in(function) if isinstance(step.node, Return))
    truths = {fixed_truth(value) for value in returned if value and value != Name("NotImplemented")}
    if truths == {agrees}:
        yield Indicator("equals", f"has an {method} that is always {agrees}", function)
    elif None in truths and _is_lax(function):
        yield Indicator("equals", f"has an {method} that accepts other values than its own", function)


def _is_lax(function: FunctionDef | Lambda) -> bool:
    """Whether a comparison ignores one side, or is that of a number with a tolerance."""
    parameters = parameters_of(function)
    if len(parameters) != 2:
        return False
    own, other = parameters
    nodes = list(walk(function.value if isinstance(function, Lambda) else body_of(function)))
    names = {node.id for node in nodes if isinstance(node, Name)}
    if other not in names:
        return True
    # A marker class needs no more than `isinstance(other, Missing)`, which names something that is not built in.
    if own not in names and names - {other} <= _BUILTINS:
        return True
    return any(_allows_tolerance(node, Name(own)) for node in nodes)


def _allows_tolerance(node: Node, own: Name) -> bool:
    match node:
        case Call() if final_name(node.function) in ("isclose", "allclose", "round"):
            return own in node.args
        case BinaryOp(op="+" | "-"):
            return _is_value_of(node.left, own) or _is_value_of(node.right, own)
    return False


def _is_value_of(operand: Expr, own: Name) -> bool:
    """`self`, or a conversion such as `float(self)`."""
    return operand == own or (isinstance(operand, Call) and operand.args == (own,))
