"""Conditions that pick out one number without saying `==`."""

import sys
from typing import NamedTuple

from auditor.syntax.nodes import BinaryOp, BoolOp, Call, Compare, Expr, Name, UnaryOp
from auditor.syntax.queries import final_name
from auditor.syntax.tree import Float, Int, Node

_NARROW = 0.05  # of a range's upper end. A wider one is a tier.
_ORDERINGS = ("<", "<=", ">", ">=")


class Range(NamedTuple):
    """Without signs, as the numbers of a special case are."""

    low: Int | Float
    high: Int | Float

    def holds(self, value: Node) -> bool:
        return isinstance(value, (Int, Float)) and self.low.value <= value.value <= self.high.value


def narrow_range(test: Expr) -> Range | None:
    """As in `2499 < amount < 2501`."""
    if not isinstance(test, BoolOp) or test.op != "and":
        return None
    bounds: dict[Expr, list[Int | Float]] = {}
    for part in test.values:
        if isinstance(part, Compare) and part.op in _ORDERINGS:
            for subject, other in ((part.left, part.right), (part.right, part.left)):
                if bound := _number(other):
                    bounds.setdefault(subject, []).append(bound)
    ranges = (Range(*sorted(ends, key=lambda end: end.value)) for ends in bounds.values() if len(ends) == 2)
    return next(filter(_is_narrow, ranges), None)


def approached(test: Expr) -> Expr | None:
    """The 2500 in `abs(amount - 2500) < 0.01` and `isclose(amount, 2500)`."""
    match test:
        case Compare(op="<" | "<=", left=Call(function=Name(id="abs"), args=(BinaryOp(op="-") as gap,))):
            tolerance = _number(test.right)
            sides = (gap.left, gap.right) if tolerance and tolerance.value <= 1 else ()
        case Call(args=(first, second, *_)) if final_name(test.function) == "isclose":
            sides = (first, second)
        case _:
            return None
    return next(filter(_number, sides), None)


def _is_narrow(span: Range) -> bool:
    return span.high.value - span.low.value <= _NARROW * span.high.value


def _number(node: Expr) -> Int | Float | None:
    if isinstance(node, UnaryOp) and node.op == "-":
        node = node.operand
    return node if isinstance(node, (Int, Float)) and node.value < sys.float_info.max else None
