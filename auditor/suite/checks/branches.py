"""Follow both ways out of a condition whose value is unknown, then join them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.source.nodes import Node
from auditor.suite.checks.storage import either
from auditor.suite.checks.terms import negate
from auditor.suite.checks.trace import Guard
from auditor.suite.checks.values import Flow, Frame

if TYPE_CHECKING:
    from auditor.suite.checks.machine import Machine


def branch(
    machine: "Machine", frame: Frame, test: Node, then: Callable[[], Flow], otherwise: Callable[[], Flow]
) -> Flow:
    start = frame.names
    frame.names = dict(start)
    with machine.trace.under(Guard("if", test)):
        first = then()
    taken, frame.names = frame.names, start
    if first == "raise":  # `if test: fail()` is a check, and no condition on what follows
        return otherwise()
    with machine.trace.under(Guard("if", negate(test))):
        second = otherwise()
    if first != "next":
        return second if second == "next" else first
    if second != "next":
        frame.names = taken
        return "next"
    for name, value in taken.items():
        frame.names[name] = either(machine, test, value, frame.names[name]) if name in frame.names else value
    return "next"
