"""Follow both ways out of a condition whose value is unknown, then join them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.symbolic.interpreter.storage import either
from auditor.symbolic.interpreter.values import Flow, Frame
from auditor.symbolic.terms import negate
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter


def branch(
    interpreter: "Interpreter", frame: Frame, test: Node, then: Callable[[], Flow], otherwise: Callable[[], Flow]
) -> Flow:
    start = frame.names
    frame.names = dict(start)
    with interpreter.trace.under(Guard("if", test)):
        first = then()
    taken, frame.names = frame.names, start
    if first == "raise":  # `if test: fail()` is a check, and no condition on what follows
        return otherwise()
    with interpreter.trace.under(Guard("if", negate(test))):
        second = otherwise()
    if first != "next":
        return second if second == "next" else first
    if second != "next":
        frame.names = taken
        return "next"
    for name, value in taken.items():
        frame.names[name] = either(interpreter, test, value, frame.names[name]) if name in frame.names else value
    return "next"
