"""`try` and `with`."""

from functools import partial

from auditor.changes.model import Condition, suppressed
from auditor.inference import operators
from auditor.inference.branches import Arm, forget_assigned, fork
from auditor.inference.classes import catches
from auditor.inference.expressions import look_at
from auditor.inference.machine import Jump, Machine, Thrown
from auditor.inference.targets import assign
from auditor.inference.values import PLAIN, UNKNOWN, Double, Frame, Value
from auditor.syntax.nodes import Handler, Try, With


def run_try(machine: Machine, node: Try, frame: Frame) -> None:
    try:
        _attempt(machine, node, frame)
    except (Thrown, Jump):
        machine.run(node.final, frame)
        raise
    machine.run(node.final, frame)


def _attempt(machine: Machine, node: Try, frame: Frame) -> None:
    doubts, first_raise = machine.doubts, len(machine.raises)
    ending: Thrown | Jump | None = None
    try:
        machine.run(node.body, frame)
    except (Thrown, Jump) as caught:
        ending = caught
    is_certain = machine.doubts == doubts
    if isinstance(ending, Thrown) and (handler := _handler_for(machine, node, ending.error, frame)):
        for other in node.handlers if not is_certain else ():  # Something may have been raised earlier.
            machine.take(frame, _entering(other), is_decided=False)
        del machine.raises[first_raise:]
        machine.take(frame, _entering(handler))
        _handle(machine, handler, ending.error, frame)
    elif not node.handlers or (is_certain and not isinstance(ending, Thrown)):
        _go_on(machine, node, ending, frame)
    else:
        _handle_any(machine, node, ending, frame)


def _handle_any(machine: Machine, node: Try, ending: Thrown | Jump | None, frame: Frame) -> None:
    """Any handler may run. What follows the statement is still taken to be reached, as it usually is."""
    was_sure = frame.is_sure

    def handle(handler: Handler) -> None:
        forget_assigned(node.body, frame)
        _handle(machine, handler, UNKNOWN, frame)

    def go_on() -> None:
        frame.is_sure = was_sure
        _go_on(machine, node, ending, frame)

    arms: list[Arm] = [(Condition(None, holds=False), go_on)]
    arms += [(_entering(handler), partial(handle, handler)) for handler in node.handlers]
    fork(machine, frame, arms)
    frame.is_sure = was_sure and ending is None


def _go_on(machine: Machine, node: Try, ending: Thrown | Jump | None, frame: Frame) -> None:
    if ending:
        raise ending
    machine.run(node.otherwise, frame)


def _handler_for(machine: Machine, node: Try, error: Value, frame: Frame) -> Handler | None:
    for handler in node.handlers:
        answer = handler.types is None or catches(machine, look_at(machine, handler.types, frame), error)
        if answer is not False:
            return handler if answer else None
    return None


def _entering(handler: Handler) -> Condition:
    return Condition(Handler(handler.types, None, ()))


def _handle(machine: Machine, handler: Handler, error: Value, frame: Frame) -> None:
    if handler.types:
        look_at(machine, handler.types, frame)
    if handler.name:
        frame.names[handler.name] = error
    frame.handling = error
    machine.run(handler.body, frame)


def run_with(machine: Machine, node: With, frame: Frame) -> None:
    if handlers := suppressed(node):
        return run_try(machine, Try(node.body, handlers, (), ()), frame)
    managers = []
    for item in node.items:
        manager = machine.evaluate(item.manager, frame)
        managers.append(manager)
        entered = operators.special(machine, manager, "__enter__") or operators.special(machine, manager, "__aenter__")
        if item.target:
            is_foreign = manager is PLAIN or (isinstance(manager, Double) and manager.is_mock)
            assign(machine, item.target, entered or (PLAIN if is_foreign else UNKNOWN), frame)
    try:
        machine.run(node.body, frame)
    finally:
        for manager in managers:
            with machine.uncertainly():
                operators.special(machine, manager, "__exit__", UNKNOWN, UNKNOWN, UNKNOWN)
