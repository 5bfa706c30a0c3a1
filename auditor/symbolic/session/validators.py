"""Follows a function of one argument that is not a test, such as the `check` of a ledger entry."""

from typing import NamedTuple

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.budget import TooComplex
from auditor.symbolic.interpreter.conditions import as_condition
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.module_values import symbol_value
from auditor.symbolic.interpreter.values import Closure, finished
from auditor.symbolic.normal_form import counts
from auditor.symbolic.normalise.claims import split
from auditor.symbolic.queries import items
from auditor.symbolic.terms import IfTerm, Term, TupleTerm, Variable
from auditor.symbolic.trace import Trace
from auditor.syntax.tree import NONE


class FollowedValidator(NamedTuple):
    trace: Trace
    result: Term


def follow_validator(interpreter: Interpreter, symbol: Symbol) -> FollowedValidator | None:
    """None if it can't be followed."""
    trace = interpreter.start_test()
    try:
        function = symbol_value(interpreter, symbol, as_test_code=True)
        if not isinstance(function, Closure):
            return None
        result = finished(interpreter.call(function, [Variable("payload")], {}))
        return FollowedValidator(trace, as_condition(interpreter, result))
    except (TooComplex, RecursionError):
        return None


def admits_everything(validator: FollowedValidator) -> bool:
    return not any(map(counts, validator.trace.checks)) and _always_admits(validator.result)


def _always_admits(result: Term) -> bool:
    """A validator admits by returning nothing, a true value, or a tuple that starts with one."""
    if isinstance(result, IfTerm):
        return _always_admits(result.then) and _always_admits(result.otherwise)
    if isinstance(result, TupleTerm) and items(result):
        result, *_ = result.items
    return result == NONE or not list(split(result))
