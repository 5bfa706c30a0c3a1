"""Loops. Their first turns are followed one by one while those are known, and the rest all at once."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from auditor.changes.model import Condition
from auditor.inference import operators
from auditor.inference.branches import forget_assigned, fork
from auditor.inference.expressions import decide
from auditor.inference.machine import Jump, Machine
from auditor.inference.targets import assign
from auditor.inference.values import Frame, tick
from auditor.syntax.nodes import For, While

_MAX_TURNS = 12


def run_loop(machine: Machine, node: For | While, frame: Frame) -> None:
    was_sure, since, outer_loop_was_left = frame.is_sure, machine.uncertain_since, frame.may_have_left_loop
    frame.may_have_left_loop = False
    reaches_end = _run_for(machine, node, frame) if isinstance(node, For) else _run_while(machine, node, frame)
    if frame.may_have_left_loop:
        forget_assigned(node.body, frame)
        reaches_end = None
    frame.may_have_left_loop = outer_loop_was_left
    frame.is_sure = was_sure and not frame.may_have_returned
    machine.uncertain_since = tick() if frame.may_have_returned else since
    ended = Condition(_header(node), holds=False)
    if reaches_end:
        machine.take(frame, ended)
        machine.run(node.otherwise, frame)
    elif reaches_end is None and node.otherwise:
        fork(machine, frame, [(ended, partial(machine.run, node.otherwise, frame)), (Condition(None), lambda: None)])


def _header(loop: For | While) -> For | While:
    return replace(loop, body=(), otherwise=())


def _run_for(machine: Machine, node: For, frame: Frame) -> bool | None:
    """Whether the loop ends without a `break`."""
    iterable = machine.evaluate(node.iterable, frame)
    members = operators.iterate(machine, iterable)
    entered = Condition(_header(node))
    waiting = [] if members is None else members[::-1]
    for _ in range(_MAX_TURNS):
        if waiting and machine.budget > 0 and not frame.may_have_left_loop:
            machine.take(frame, entered)
            assign(machine, node.target, waiting.pop(), frame)
            if not _turn(machine, node, frame):
                return False
    if members is not None and not waiting:
        return True
    item = operators.some_part_of(machine, iterable)
    machine.take(frame, entered)
    _any_turns(machine, node, frame, partial(assign, machine, node.target, item, frame))
    return None


def _run_while(machine: Machine, node: While, frame: Frame) -> bool | None:
    entered = Condition(_header(node))
    for _ in range(_MAX_TURNS):
        answer = decide(machine, node.test, frame)
        if answer is False:
            return True
        machine.take(frame, entered, is_decided=answer is True)
        if answer is None or machine.budget <= 0 or frame.may_have_left_loop:
            break
        if not _turn(machine, node, frame):
            return False
    _any_turns(machine, node, frame, partial(decide, machine, node.test, frame))
    return None


def _turn(machine: Machine, node: For | While, frame: Frame) -> bool:
    """Whether the loop may go on."""
    try:
        machine.run(node.body, frame)
    except Jump as jump:
        if jump.kind == "return" and not frame.may_have_left_loop:
            raise
        frame.may_have_returned |= jump.kind == "return"
        return jump.kind == "continue" or frame.may_have_left_loop
    return True


def _any_turns(machine: Machine, node: For | While, frame: Frame, start: Callable[[], object]) -> None:
    """Follow the body for any number of turns. A second pass sees the objects that the first one changed."""
    frame.may_have_left_loop = True
    for _ in range(2):
        writes = machine.writes
        forget_assigned(node.body, frame)
        with machine.uncertainly():
            start()
            _turn(machine, node, frame)
        if machine.writes == writes:
            return
