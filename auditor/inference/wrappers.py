"""Applying the project's own decorators, so that a dry run can follow a call through the wrappers that they make."""

from auditor.inference.machine import Machine
from auditor.inference.values import Arguments, Closure, Frame, Value, Wrapped
from auditor.project.symbol import Symbol


def wrapped(machine: Machine, symbol: Symbol) -> Wrapped | None:
    """None unless a function's decorators are all the project's, and are seen to give a nested function."""
    function = machine.program.function(symbol)
    if function is None or not function.own_decorators:
        return None
    if symbol not in machine.wrapped:
        machine.wrapped[symbol] = None  # in case a decorator calls it
        inner = Closure(function.node, Frame(symbol))
        outer: Value = inner
        doubts = machine.doubts
        with machine.uncertainly():
            for decorator in reversed(function.own_decorators):
                outer = machine.call(machine.evaluate(decorator, Frame(symbol)), Arguments.of(outer))
            machine.wrapped[symbol] = Wrapped(outer, inner) if isinstance(outer, Closure) else None
        machine.doubts = doubts  # The import has succeeded.
    return machine.wrapped[symbol]
