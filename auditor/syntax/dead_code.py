"""Conditions and statements whose outcome is plain without running them."""

from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from auditor.syntax.nodes import LITERALS, Node

_CONTAINERS = ("list", "tuple", "dict")
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
JUMPS = frozenset({"return", "raise", "break", "continue"})


def fixed_truth(test: Node) -> bool | None:
    """The value that a condition plainly has at run time, if any."""
    tag = test[0]
    if tag in LITERALS or (tag in _CONTAINERS and not test[1]):
        return bool(test[1])
    if tag == "compare" and test[1] in _COMPARISONS and test[2][0] == test[3][0] and test[2][0] in ("int", "str"):
        return _COMPARISONS[test[1]](test[2][1], test[3][1])
    if tag in ("name", "attr"):
        return False if test[-1] == "TYPE_CHECKING" else None
    if tag == "unary" and test[1] == "not":
        inner = fixed_truth(test[2])
        return None if inner is None else not inner
    if tag == "bool":
        deciding = test[1] == "or"
        return deciding if any(fixed_truth(value) is deciding for value in test[2]) else None
    return None


def always_jumps(statement: Node) -> bool:
    """Whether the statements after this one never run."""
    if statement[0] != "if":
        return statement[0] in JUMPS
    truth = fixed_truth(statement[1])
    arms = statement[2:4] if truth is None else (statement[2 if truth else 3],)
    return all(arm and always_jumps(arm[-1]) for arm in arms)
