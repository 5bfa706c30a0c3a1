"""Pure functions and immutable objects of the standard library. Python itself works with those that are known."""

import datetime
import decimal
import json
import math
import operator
import posixpath
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import urlparse

from auditor.inference.literals import from_python, to_python
from auditor.inference.machine import Machine
from auditor.inference.values import PLAIN, Arguments, Callback, Foreign, Immutable, Value

_MAX_BACKTRACKING = 10**7  # steps, for one search with a regular expression
_MAX_SEARCHED = 300  # characters
_SEARCHES = ("match", "fullmatch", "search", "findall", "split", "sub")
_ERRORS = {json.JSONDecodeError: "json.JSONDecodeError", decimal.InvalidOperation: "decimal.InvalidOperation"}


def _compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """It prints nothing, whatever the pattern and flags are."""
    with warnings.catch_warnings(action="ignore"):
        return re.compile(pattern, flags & ~re.DEBUG)


_FUNCTIONS: dict[str, Callable[..., object]] = {
    "divmod": divmod,
    "decimal.Decimal": decimal.Decimal,
    "json.loads": json.loads,
    "pathlib.Path": PurePosixPath,
    "re.compile": _compile,
    "urllib.parse.urlparse": urlparse,
    "datetime.date.fromisoformat": datetime.date.fromisoformat,
    "datetime.datetime.fromisoformat": datetime.datetime.fromisoformat,
    "datetime.datetime.strptime": datetime.datetime.strptime,
    **{f"datetime.{name}": getattr(datetime, name) for name in ("date", "datetime", "timedelta")},
    **{f"math.{name}": getattr(math, name) for name in ("floor", "ceil", "sqrt", "isnan", "isfinite")},
    **{f"os.path.{name}": getattr(posixpath, name) for name in ("basename", "dirname", "isabs", "join", "splitext")},
}
_METHODS = frozenset(
    "date isoformat total_seconds weekday as_posix is_absolute joinpath with_name with_suffix "
    "end group groupdict groups span start".split()
)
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


def call(machine: Machine, name: str, arguments: Arguments) -> Value | None:
    """None unless the result is known."""
    match name.split("."), arguments.positional:
        case ["re", search], [pattern, *texts] if search in _SEARCHES:
            compiled = _apply(machine, _compile, arguments._replace(positional=[pattern]))
            return compiled and machine.call(attribute(machine, compiled, search), Arguments.of(*texts))
        case ["str"], [Immutable(value=PurePosixPath() | decimal.Decimal())]:
            return _apply(machine, str, arguments)
    return _apply(machine, _FUNCTIONS[name], arguments) if name in _FUNCTIONS else None


def operate(machine: Machine, op: str, left: Value, right: Value) -> Value | None:
    if op in _OPERATORS and (isinstance(left, Immutable) or isinstance(right, Immutable)):
        return _apply(machine, _OPERATORS[op], Arguments.of(left, right))
    return None


def attribute(machine: Machine, owner: Value, name: str) -> Value:
    known = owner.value if isinstance(owner, Immutable) else None
    if isinstance(known, re.Pattern) and name in _SEARCHES:
        return Callback(partial(_call_method, machine, partial(_search, known, name)))
    if name in _METHODS and hasattr(known, name):
        return Callback(partial(_call_method, machine, getattr(known, name)))
    try:
        part = getattr(known, name, None)
    except ValueError:  # a port that is not a number
        part = None
    return (from_python(part) if part is not None else None) or machine.unknown(PLAIN)


def _call_method(machine: Machine, method: Callable[..., object], arguments: Arguments) -> Value:
    return _apply(machine, method, arguments) or machine.call(PLAIN, arguments)


def _search(pattern: re.Pattern[str], method: str, *texts: str) -> object:
    """The audited code chooses the pattern and the text, so run only a search that is sure to be quick."""
    source, length = pattern.pattern, sum(map(len, texts)) + 1
    repeats, choices = sum(map(source.count, "*+{")), sum(map(source.count, "?|"))
    repeats_a_group = re.search(r"\)[*+{]", source) or pattern.flags & re.VERBOSE
    if repeats_a_group or length ** (repeats + 1) * 2**choices > _MAX_BACKTRACKING or length > _MAX_SEARCHED:
        raise OverflowError(source)
    return getattr(pattern, method)(*texts)


def _apply(machine: Machine, function: Callable[..., object], arguments: Arguments) -> Value | None:
    """None if an argument or the result isn't known, or if the call fails for any reason but a bad value."""
    try:
        positional = list(map(to_python, arguments.positional))
        keywords = {name: to_python(each) for name, each in arguments.keywords.items()}
    except (TypeError, ValueError):
        return None
    try:
        return None if arguments.are_partial else from_python(function(*positional, **keywords))
    except (ValueError, decimal.InvalidOperation) as error:
        raise machine.throw(Foreign(_ERRORS.get(type(error), "ValueError"))) from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, re.error):
        return None
