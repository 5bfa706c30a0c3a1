"""`with`, for each kind of context manager."""

from collections.abc import Callable

from auditor.symbolic.condensing import condense, expand
from auditor.symbolic.interpreter.assignment import assign
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.expectations import expect, swallowing
from auditor.symbolic.interpreter.values import Flow, Frame, Pending, Value
from auditor.symbolic.logic import truth
from auditor.symbolic.terms import (
    AttributeTerm,
    CallTerm,
    Caught,
    ClassSummary,
    External,
    FunctionSummary,
    PluginFixture,
    Raises,
    Ref,
    Term,
    TupleTerm,
    Warns,
    call,
)
from auditor.symbolic.trace import SWALLOWED, Guard
from auditor.symbolic.tracer import Tracer
from auditor.syntax.nodes import Block, With, WithItem
from auditor.syntax.tree import NONE

Inside = Callable[[Value], Flow]  # runs the block, given what the manager's `as` target gets
SUBTEST = External("<subtest>")  # the manager that `self.subTest()` and `subtests.test()` give
_ENDING_A_SUBTEST = ("skip", "xfail", "tolerant")
_NOTHING_CAUGHT_YET = Caught(NONE)


def run_with(interpreter: BaseInterpreter, node: With, frame: Frame) -> Flow:
    return _enter(interpreter, list(node.items), node.body, frame)


def closed_by(manager: Term) -> Term | None:
    """`x` for `contextlib.closing(x)`."""
    match manager:
        case CallTerm(function=External(name="contextlib.closing"), args=(resource, *_)):
            return resource
    return None


def swallowed_by(manager: Term) -> list[Guard]:
    """The guards on a block whose manager may suppress exceptions."""
    match manager:
        case Raises(expected=types):
            return [swallowing(types)]
        case CallTerm(function=External(name="contextlib.suppress"), args=listed):
            return [swallowing(TupleTerm(listed))]
        case CallTerm(function=cls) if _exit_may_swallow(expand(cls)):
            return [SWALLOWED]
    return []


def _enter(interpreter: BaseInterpreter, items: list[WithItem], body: Block, frame: Frame) -> Flow:
    if not items:
        return interpreter.run(body, frame)
    item, *inner_items = items

    def bind(value: Value) -> None:
        if item.target:
            assign(interpreter, item.target, value, frame)

    def inside(value: Value) -> Flow:
        bind(value)
        return _enter(interpreter, inner_items, body, frame)

    manager = interpreter.value(item.manager, frame)
    if isinstance(manager, Pending) and manager.kind == "manager":
        return _in_generator(interpreter, manager, inside)
    term = interpreter.to_term(manager)
    if isinstance(term, (Raises, Warns)):
        flow, caught = expect(interpreter.trace, term, lambda: inside(_NOTHING_CAUGHT_YET))
        bind(caught)
        return flow
    if term == SUBTEST:
        return _in_subtest(interpreter.trace, inside)
    return _in_other_manager(interpreter.trace, term, inside)


def _in_subtest(trace: Tracer, inside: Inside) -> Flow:
    """A skip or an xfail in the block ends only the block."""
    earlier = list(trace.stack.held)
    flow = inside(NONE)
    held = trace.stack.held
    trace.stack.hold_only([each for each in held if each in earlier or each.guard.kind not in _ENDING_A_SUBTEST])
    return flow


def _in_generator(interpreter: BaseInterpreter, manager: Pending, inside: Inside) -> Flow:
    """The block runs at the `yield`, so that whatever surrounds the `yield` surrounds the block."""
    flows: list[Flow] = []
    callers = interpreter.mode.active

    def on_yield(value: Value) -> None:
        with interpreter.with_call_stack(callers):
            flows.append(inside(value))

    manager.start(on_yield)
    return flows[0] if flows else "next"


def _in_other_manager(trace: Tracer, manager: Term, inside: Inside) -> Flow:
    if resource := closed_by(manager):
        flow = inside(resource)
        trace.step(call(AttributeTerm(condense(resource), "close")), for_effect=True)
        return flow
    trace.discard_result(manager)
    was_made_earlier = isinstance(manager, CallTerm) and any(step.term is manager for step in trace.steps[:-1])
    if was_made_earlier or isinstance(manager, (AttributeTerm, PluginFixture, Ref)):
        # Entering it may do something, as a connection begins a transaction.
        trace.step(call(AttributeTerm(condense(manager), "__enter__")), for_effect=True)
    with trace.under(*swallowed_by(manager)):
        return inside(manager)


def _exit_may_swallow(cls: Term) -> bool:
    if not isinstance(cls, ClassSummary):
        return False
    exits = [member.value for member in cls.members if member.name in ("__exit__", "__aexit__")]
    return any(isinstance(method, FunctionSummary) and truth(method.result) is True for method in exits)
