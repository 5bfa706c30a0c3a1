"""Following several arms of a statement, where it isn't known which one runs."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce

from auditor.changes.model import Condition
from auditor.inference.machine import Jump, JumpKind, Machine, Thrown
from auditor.inference.values import UNKNOWN, Frame, Value, forget, join, tick
from auditor.syntax.module import names_bound_by
from auditor.syntax.nodes import Block, NamedExpr, Statement
from auditor.syntax.queries import bound_names, walk

Arm = tuple[Condition, Callable[[], None]]


def fork(machine: Machine, frame: Frame, arms: Iterable[Arm]) -> None:
    """Follow each arm from the same locals, and go on with what is true after any of them."""
    before = frame.names
    going_on: dict[Condition, dict[str, Value]] = {}
    jumps: list[JumpKind] = []  # Keeping the exceptions would make a reference cycle, with the whole stack in it.
    for condition, follow in arms:
        frame.names = dict(before)
        try:
            with machine.assuming(frame, condition):
                follow()
                going_on[condition] = frame.names
        except Jump as jump:
            jumps.append(jump.kind)
    frame.may_have_returned |= "return" in jumps
    frame.may_have_left_loop |= any(kind != "return" for kind in jumps)
    if not going_on:
        raise Jump(min(jumps, key=lambda kind: kind == "return")) if jumps else Thrown(UNKNOWN)
    frame.names = reduce(_merged, going_on.values())
    if jumps:
        frame.is_sure, machine.uncertain_since = False, tick()
    elif len(going_on) == 1:  # Every other arm raises, and the test is taken to pass.
        (condition,) = going_on
        machine.take(frame, condition)


def _merged(first: dict[str, Value], second: dict[str, Value]) -> dict[str, Value]:
    return first | second | {name: join(first[name], second[name]) for name in first if name in second}


def forget_assigned(block: Block, frame: Frame) -> None:
    """For the locals that a block may have assigned, any number of times."""
    for name in _assigned_in(block):
        if name in frame.names:
            forget(frame.names[name])
            frame.names[name] = UNKNOWN


@lru_cache(maxsize=1024)
def _assigned_in(block: Block) -> set[str]:
    names: set[str] = set()
    for node in walk(block):
        if isinstance(node, NamedExpr):
            names.update(bound_names(node.target))
        elif isinstance(node, Statement):
            names.update(name for name, _ in names_bound_by(node))
    return names
