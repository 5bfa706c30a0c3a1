"""`with` and `try`: blocks that expect an exception, or that may keep one from failing the test."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.symbolic.effects import effect_steps
from auditor.symbolic.interpreter import storage
from auditor.symbolic.interpreter.branches import branch
from auditor.symbolic.interpreter.values import Flow, Frame, Pending, Value
from auditor.symbolic.terms import call, condense, expand, items, last_name, library_call, truth
from auditor.symbolic.trace import DEFERRED, SWALLOWED, Guard
from auditor.syntax.nodes import NONE, TRUE, Node, dotted, walk

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

REGEX_SIGNS = frozenset(".^$*+?{}[]\\|()")
_OUTER_WILDCARDS = re.compile(r"\A\.\*(?![?+])|(?<!\\)\.\*\Z")
_CATCH_FAILURES = frozenset({"AssertionError", "Exception", "BaseException", "failureException"})
_OF_LOOKUPS = frozenset({"AttributeError", "IndexError", "KeyError", "LookupError", "TypeError"})
_UNSET: Node = ("caught", NONE)


def run_with(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    def enter(managers: Node) -> Flow:
        if not managers:
            return interpreter.run(node[2], frame)
        _, manager, target = managers[0]

        def inside(value: Value) -> Flow:
            if target:
                storage.assign(interpreter, target, value, frame)
            return enter(managers[1:])

        value = interpreter.value(manager, frame)
        if isinstance(value, Pending) and value.kind == "manager":
            return _in_generator(interpreter, value, inside)
        term = interpreter.to_term(value)
        if term[0] in ("raises", "warns"):
            flow, caught = expect(interpreter, term, lambda: inside(_UNSET))
            if target:
                storage.assign(interpreter, target, caught, frame)
            return flow
        return _in_manager(interpreter, term, inside)

    return enter(node[1])


def expect(interpreter: "Interpreter", expectation: Node, body: Callable[[], Flow]) -> tuple[Flow, Node]:
    """Run a block that must raise or warn. Also gives the term for what it caught."""
    trace = interpreter.trace
    kind, expected, pattern, _ = expectation
    site, first_step, first_check = trace.site, len(trace.steps), len(trace.checks)
    guards = [DEFERRED, *([SWALLOWED] if _catches_failures(expected) else [])] if kind == "raises" else []
    trace.expecting += 1
    with trace.under(*guards):
        flow = body()
    trace.expecting -= 1
    steps = trace.steps[first_step:]
    if kind == "raises" and steps and SWALLOWED not in guards and not _names_any(expected, _OF_LOOKUPS):
        # One of the steps raises, so a check after the last of them never runs.
        trace.checks[first_check:] = [each for each in trace.checks[first_check:] if each.position < len(trace.steps)]
    trace.steps[first_step:] = [step._replace(guards=trace.guards) for step in steps]
    trace.for_effect.update(id(step.term) for step in steps[-1:])
    trace.failing.update(id(step.term) for step in steps[-1:] if kind == "raises")
    subjects = [step.term for step in effect_steps(steps, trace, first_check) or steps[-1:]]
    subjects += [check.claim for check in trace.checks[first_check:] if SWALLOWED in check.guards]
    trace.site = site
    caught = ("caught", subjects[-1] if subjects else NONE)
    trace.check((kind, expected, NONE if kind == "raises" else pattern, tuple(subjects)))
    trace.check(message_claim(caught, pattern) if kind == "raises" else TRUE)
    return "next" if flow == "raise" else flow, caught


def message_claim(caught: Node, pattern: Node) -> Node:
    """What `match=` says of an exception's message."""
    if pattern[0] == "str":  # It is searched for, so a wildcard at either end says nothing.
        pattern = ("str", _OUTER_WILDCARDS.sub("", pattern[1]))
    if pattern in (NONE, ("str", "")):
        return TRUE
    message = call("str", ("attr", caught, "value"))
    is_escaped = library_call(pattern) == "re.escape" and len(pattern[2]) == 1
    if is_escaped or (pattern[0] == "str" and REGEX_SIGNS.isdisjoint(pattern[1])):
        return ("compare", "in", pattern[2][0] if is_escaped else pattern, message)
    return call("re.search", pattern, message)


def run_try(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    _, body, handlers, otherwise, final = node
    if len(handlers) == 1 and _ends_in_failure(body + otherwise) and not _ends_in_failure(handlers[0][3]):
        flow = _as_expectation(interpreter, (body + otherwise)[:-1], handlers[0], frame, hides_failure=not otherwise)
    else:
        flow = _with_handlers(interpreter, node, frame)
    last = interpreter.run(final, frame)
    return flow if last == "next" else last


def _as_expectation(
    interpreter: "Interpreter", body: tuple[Node, ...], handler: Node, frame: Frame, hides_failure: bool
) -> Flow:
    """`try: f(); fail() except E:` is `with raises(E): f()`."""
    expected = _caught_types(interpreter, handler, frame)
    guards = [SWALLOWED] if hides_failure and _catches_failures(expected) and not handler[2] else []
    with interpreter.trace.under(*guards):
        _, caught = expect(interpreter, ("raises", expected, NONE, ()), lambda: interpreter.run(body, frame))
    frame.names[handler[2] or ""] = ("attr", caught, "value")
    return interpreter.run(handler[3], frame)


def _with_handlers(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    _, body, handlers, otherwise, final = node
    trace = interpreter.trace
    lenient = [(_caught_types(interpreter, each, frame), each) for each in handlers if not _ends_in_failure(each[3])]
    guards = [SWALLOWED if _catches_failures(types) else Guard("swallowed", types) for types, _ in lenient]
    if any(each[0] in ("return", "break", "continue") for each in final):
        guards.append(SWALLOWED)
    first_step, first_check, before = len(trace.steps), len(trace.checks), dict(frame.names)
    with trace.under(*guards):
        flow = interpreter.run(body, frame)
    if len(lenient) < len(handlers):  # `except E: fail()`
        for step in effect_steps(trace.steps[first_step:], trace, first_check):
            trace.check(("runs", step.term))
    cause = trace.steps[-1].term if len(trace.steps) > first_step else NONE

    def handle(remaining: list[tuple[Node, Node]]) -> Flow:
        if not remaining:
            return interpreter.run(otherwise, frame) if flow == "next" else flow
        types, handler = remaining[0]

        def caught() -> Flow:
            frame.names |= before | {handler[2] or "": ("attr", ("caught", cause), "value")}
            return interpreter.run(handler[3], frame)

        return branch(interpreter, frame, ("raised", types), caught, lambda: handle(remaining[1:]))

    return handle(lenient)


def _in_generator(interpreter: "Interpreter", manager: Pending, inside: Callable[[Value], Flow]) -> Flow:
    """The block runs at the `yield`, so that whatever surrounds the `yield` surrounds the block."""
    flows: list[Flow] = []
    active = interpreter.active

    def on_yield(value: Value) -> None:
        own, interpreter.active = interpreter.active, active
        flows.append(inside(value))
        interpreter.active = own

    interpreter.active = active[:]
    manager.start(on_yield)
    interpreter.active = active
    return flows[0] if flows else "next"


def _in_manager(interpreter: "Interpreter", manager: Node, inside: Callable[[Value], Flow]) -> Flow:
    if resource := closed_by(manager):
        flow = inside(resource)
        interpreter.trace.step(call(("attr", condense(resource), "close")), for_effect=True)
        return flow
    trace = interpreter.trace
    if id(manager) in trace.step_ids:
        trace.for_effect.add(id(manager))
    is_older = manager[0] == "call" and any(each.term is manager for each in trace.steps[:-1])
    if is_older or manager[0] in ("attr", "fixture", "ref"):  # Entering it may do something, as a connection commits.
        trace.step(call(("attr", condense(manager), "__enter__")), for_effect=True)
    with interpreter.trace.under(*swallowed_by(manager)):
        return inside(manager)


def closed_by(manager: Node) -> Node | None:
    return manager[2][0] if library_call(manager) == "contextlib.closing" and manager[2] else None


def swallowed_by(manager: Node) -> list[Guard]:
    if manager[0] == "raises" or library_call(manager) == "contextlib.suppress":
        types = manager[1] if manager[0] == "raises" else ("tuple", manager[2])
        return [SWALLOWED if _catches_failures(types) else Guard("swallowed", types)]
    cls = expand(manager[1]) if manager[0] == "call" else manager
    return [SWALLOWED] if manager[0] == "call" and cls[0] == "type" and _exit_may_swallow(cls) else []


def _exit_may_swallow(cls: Node) -> bool:
    members = {member[1]: member[2] for member in cls[2]} if len(cls) > 2 else {}
    exits = [members[name] for name in ("__exit__", "__aexit__") if name in members]
    return any(each[0] == "function" and len(each) > 2 and truth(each[2]) is True for each in exits)


def _caught_types(interpreter: "Interpreter", handler: Node, frame: Frame) -> Node:
    return interpreter.term(handler[1], frame) if handler[1] else ("ext", "BaseException")


def _names_any(types: Node, names: frozenset[str]) -> bool:
    return any(last_name(each) in names for each in items(types) or (types,))


def _catches_failures(types: Node) -> bool:
    return _names_any(types, _CATCH_FAILURES)


def _ends_in_failure(body: tuple[Node, ...]) -> bool:
    if not body or any(node[0] in ("return", "continue", "break") for node in walk(body)):
        return False
    match body[-1]:
        case ("raise", error, _):
            return not error or "Skip" not in "".join(dotted(error[1] if error[0] == "call" else error) or ())
        case ("assert", test, _):
            return truth(test) is False
        case ("expr", ("call", function, _, _)):
            return bool(function[-1] == "fail")
    return False
