"""Decimals, dates and durations. They are immutable and pure, so Python itself can work with the known ones."""

import datetime
import decimal
import operator
from collections.abc import Callable

from auditor.inference.values import Arguments, Quantity, Value
from auditor.syntax.tree import Constant, Int, Singleton

_CLASSES: dict[str, Callable[..., object]] = {
    "decimal.Decimal": decimal.Decimal,
    "datetime.date": datetime.date,
    "datetime.datetime": datetime.datetime,
    "datetime.timedelta": datetime.timedelta,
}
_OPERATORS: dict[str, Callable[..., object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def construct(name: str, arguments: Arguments) -> Value | None:
    return _apply(_CLASSES[name], arguments) if name in _CLASSES else None


def operate(op: str, left: Value, right: Value) -> Value | None:
    if op in _OPERATORS and (isinstance(left, Quantity) or isinstance(right, Quantity)):
        return _apply(_OPERATORS[op], Arguments.of(left, right))
    return None


def part_of(quantity: Quantity, name: str) -> Value | None:
    """Such as `days` or `year`."""
    return _as_value(getattr(quantity.value, name, None))


def _apply(function: Callable[..., object], arguments: Arguments) -> Value | None:
    positional = [each.value for each in arguments.positional if isinstance(each, (Constant, Quantity))]
    keywords = {name: each.value for name, each in arguments.keywords.items() if isinstance(each, (Constant, Quantity))}
    if arguments.are_partial or len(positional) + len(keywords) < len(arguments.every):
        return None
    try:
        return _as_value(function(*positional, **keywords))
    except (ArithmeticError, TypeError, ValueError):
        return None


def _as_value(result: object) -> Value | None:
    if isinstance(result, (decimal.Decimal, datetime.date, datetime.timedelta)):
        return Quantity(result)
    if isinstance(result, bool):
        return Singleton(result)
    return Int(result) if isinstance(result, int) else None
