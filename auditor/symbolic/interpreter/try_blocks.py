"""`try`, which may expect an exception, forbid one, or swallow one."""

from typing import NamedTuple

from auditor.symbolic.effects import effect_steps
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.checking import check
from auditor.symbolic.interpreter.conditions import branch
from auditor.symbolic.interpreter.expectations import catches_failures, exception_of, expect, swallowing
from auditor.symbolic.interpreter.values import Flow, Frame
from auditor.symbolic.terms import Caught, External, Raised, Raises, Runs, Term
from auditor.symbolic.trace import SWALLOWED
from auditor.syntax.nodes import (
    Assert,
    Block,
    BoolOp,
    Break,
    Call,
    Continue,
    DictDisplay,
    Display,
    Expr,
    ExprStatement,
    Handler,
    Raise,
    Return,
    Try,
)
from auditor.syntax.queries import dotted, final_name, walk
from auditor.syntax.tree import NONE, Constant

_JUMPS = frozenset({Return, Break, Continue})
_ANY_EXCEPTION = External("BaseException")


class _Recovery(NamedTuple):
    """A handler after which the test goes on."""

    types: Term
    handler: Handler


def run_try(interpreter: BaseInterpreter, node: Try, frame: Frame) -> Flow:
    match node.handlers:
        case (handler,) if _ends_in_failure(node.body + node.otherwise) and not _ends_in_failure(handler.body):
            flow = _run_as_expectation(interpreter, node, handler, frame)
        case _:
            flow = _run_with_handlers(interpreter, node, frame)
    final_flow = interpreter.run(node.final, frame)
    return flow if final_flow == "next" else final_flow


def _run_as_expectation(interpreter: BaseInterpreter, node: Try, handler: Handler, frame: Frame) -> Flow:
    """`try: f(); fail() except E:` is `with raises(E): f()`."""
    trace = interpreter.trace
    expected = _caught_types(interpreter, handler, frame)
    body = (node.body + node.otherwise)[:-1]
    catches_own_failure = not node.otherwise and catches_failures(expected) and not handler.name
    with trace.under(*([SWALLOWED] if catches_own_failure else [])):
        _, caught = expect(trace, Raises(expected, NONE, ()), lambda: interpreter.run(body, frame))
    _bind_exception(handler, caught, frame)
    return interpreter.run(handler.body, frame)


def _run_with_handlers(interpreter: BaseInterpreter, node: Try, frame: Frame) -> Flow:
    trace = interpreter.trace
    recoveries = [
        _Recovery(_caught_types(interpreter, handler, frame), handler)
        for handler in node.handlers
        if not _ends_in_failure(handler.body)
    ]
    guards = [swallowing(recovery.types) for recovery in recoveries]
    if not _JUMPS.isdisjoint(map(type, node.final)):  # A jump out of `finally` drops the exception.
        guards.append(SWALLOWED)
    first_step, first_check, names_before = len(trace.steps), len(trace.checks), dict(frame.names)
    with trace.under(*guards):
        flow = interpreter.run(node.body, frame)
    if len(recoveries) < len(node.handlers):  # `except E: fail()`
        for step in effect_steps(trace.steps[first_step:], trace, first_check):
            check(trace, Runs(step.term))
    cause = trace.steps[-1].term if len(trace.steps) > first_step else NONE

    def recover(handler: Handler) -> Flow:
        frame.names |= names_before
        _bind_exception(handler, Caught(cause), frame)
        return interpreter.run(handler.body, frame)

    def try_each(remaining: list[_Recovery]) -> Flow:
        if not remaining:
            return interpreter.run(node.otherwise, frame) if flow == "next" else flow
        first, *later = remaining
        return branch(interpreter, frame, Raised(first.types), lambda: recover(first.handler), lambda: try_each(later))

    return try_each(recoveries)


def _bind_exception(handler: Handler, caught: Caught, frame: Frame) -> None:
    frame.names[handler.name or ""] = exception_of(caught)


def _caught_types(interpreter: BaseInterpreter, handler: Handler, frame: Frame) -> Term:
    return interpreter.term(handler.types, frame) if handler.types else _ANY_EXCEPTION


def _ends_in_failure(body: Block) -> bool:
    if not body or not _JUMPS.isdisjoint(map(type, walk(body))):
        return False
    match body[-1]:
        case Raise(exception=error):
            return error is None or not _is_skip(error)
        case Assert(test=test):
            return _is_plainly_false(test)
        case ExprStatement(value=Call(function=function)):
            return final_name(function) == "fail"
    return False


def _is_skip(error: Expr) -> bool:
    kind = error.function if isinstance(error, Call) else error
    return any("Skip" in name for name in dotted(kind) or ())


def _is_plainly_false(test: Expr) -> bool:
    match test:
        case Constant():
            return not test.value
        case Display(items=()) | DictDisplay(pairs=()):
            return True
        case BoolOp(op="and", values=(*_, last)):
            return _is_plainly_false(last)
    return False
