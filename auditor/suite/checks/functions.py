"""Test code's own functions: follow a call into one, or sum one up when it is handed to other code."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.source.nodes import NONE, TRUE, Node, pack
from auditor.suite.checks import folding, storage
from auditor.suite.checks.effects import loose_steps
from auditor.suite.checks.terms import call, condense
from auditor.suite.checks.trace import DEFERRED, Site
from auditor.suite.checks.values import Closure, Frame, Keywords, OnYield, Pending, Value

if TYPE_CHECKING:
    from auditor.suite.checks.machine import Machine

MAX_CALL_DEPTH = 24


def invoke(machine: "Machine", function: Closure, args: list[Value], keywords: Keywords) -> Value:
    node = function.node
    if len(machine.active) > MAX_CALL_DEPTH or any(node is each for each in machine.active):
        named = {name: machine.freeze(value) for name, value in keywords.items()}
        return machine.trace.step(call(seal(machine, function), *map(machine.freeze, args), **named))
    site = machine.trace.site

    def start(on_yield: OnYield) -> Value:
        frame = _frame(machine, function, site)
        frame.on_yield = on_yield
        _bind_arguments(machine, function, args, keywords, frame)
        return _follow(machine, node, frame)

    if is_generator(machine, node):
        return Pending("manager", start) if function.is_context_manager else _generator(machine, start)
    if function.is_memoised and not node[5]:  # The same arguments give the very same object.
        key = function, *map(machine.freeze, (*args, *keywords.values()))
        if key not in machine.trace.memoised:
            machine.trace.memoised[key] = start(None)
        result: Value = machine.trace.memoised[key]
        return result
    return Pending("coroutine", start) if node[5] else start(None)


def finish(machine: "Machine", pending: Pending) -> Value:
    """Consume a coroutine or generator."""
    if pending.result is None:
        pending.result = NONE
        pending.result = pending.start(None)
    return pending.result


def is_generator(machine: "Machine", function: Node) -> bool:
    if b"yield" not in (function[4][1] if function[4][:1] == ("packed",) else pack(function[4])):
        return False
    stack: list[Node] = [machine.body(function)]
    while stack:
        item = stack.pop()
        if item and item[0] in ("yield", "yieldfrom"):
            return True
        if not item or item[0] not in ("def", "lambda", "class"):
            stack += [part for part in item if type(part) is tuple]
    return False


def seal(machine: "Machine", closure: Closure) -> Node:
    """A term for what a function or class does, without its names. Its checks count apart, as deferred ones."""
    kind = "function" if closure.node[0] == "def" else "type"
    stand_in = (kind, len(closure.node))
    if machine.shallow or sum(closure.node is each for each in machine.active) >= 2:
        return stand_in
    if closure.frame.parent is None and closure.receiver is None:  # it captures nothing from any test
        term, trace = machine.once(closure, lambda: _summary(machine, closure, kind), stand_in)
        machine.trace.adopt(trace)
        return machine.freeze(term)
    if closure.sealed is None:
        closure.sealed = stand_in
        closure.sealed = _summary(machine, closure, kind)
    return closure.sealed


def _summary(machine: "Machine", closure: Closure, kind: str) -> Node:
    trace = machine.trace
    machine.sealing += 1
    first_check = len(trace.checks)
    with trace.apart() as steps, trace.under(DEFERRED):
        parts = (_summarise_function if kind == "function" else _summarise_class)(machine, closure)
    machine.sealing -= 1
    outer = trace.guards | {DEFERRED}
    effects = [
        ("tuple", (condense(step.term), *sorted((condense(guard.term) for guard in step.guards - outer), key=repr)))
        for step in loose_steps(steps, trace, first_check, parts, with_tidying=True)
    ]
    # However harmless its taker looks, it may be called.
    for step in (step for step in steps if step.term[0] == "patch"):
        trace.step(("patch", *step.term[1:]), for_effect=True)
    return (kind, *parts, tuple(effects))


def _summarise_function(machine: "Machine", function: Closure) -> Node:
    frame = _frame(machine, function, machine.trace.site)
    params = function.node[2]
    for position, (_, name, _, _) in enumerate(params):
        frame.names[name] = ("var", f"{'_' * (machine.sealing - 1)}arg{position}")
    if function.receiver is not None and params:
        frame.names[params[0][1]] = function.receiver
    shape = tuple(
        ("kw", kind, machine.term(default, function.frame) if default else NONE) for _, _, kind, default in params
    )
    return (shape, condense(machine.freeze(_follow(machine, function.node, frame))))


def _summarise_class(machine: "Machine", cls: Closure) -> Node:
    _, _, bases, keywords, _, body, _ = machine.versions(cls).to_sum_up
    frame = _frame(machine, cls, machine.trace.site)
    parents = [machine.term(base, cls.frame) for base in bases if base != ("name", "object")]
    header = (*parents, *(("kw", name, machine.term(value, cls.frame)) for _, name, value in keywords))
    machine.active.append(cls.node)
    machine.run(body, frame)
    members, frame.names = frame.names, {}  # methods can't see the class body's names
    sealed = [("kw", machine.naming.member(name), machine.freeze(value)) for name, value in members.items()]
    machine.active.pop()
    # The order of fields can matter, and that of methods can't.
    return (header, tuple(sorted(sealed, key=lambda member: member[1] if member[2][0] == "function" else "")))


def _frame(machine: "Machine", closure: Closure, site: Site) -> Frame:
    frame = Frame(closure.frame.owner, closure.frame, len(machine.trace.blocks))
    frame.site = site
    return frame


def _follow(machine: "Machine", function: Node, frame: Frame) -> Value:
    site = machine.trace.site
    machine.active.append(function)
    if machine.run(machine.body(function), frame) == "next":
        frame.returns.append((TRUE, NONE))
    machine.active.pop()
    machine.trace.release(frame)
    machine.trace.site = site
    return first_of(machine, frame.returns)


def first_of(machine: "Machine", results: list[tuple[Node, Value]]) -> Value:
    """The first of some values whose condition holds."""
    result = results[-1][1] if results else NONE
    for test, value in reversed(results[:-1]):
        result = storage.either(machine, test, value, result)
    return result


def _generator(machine: "Machine", start: Callable[[OnYield], Value]) -> Pending:
    def collect(on_yield: OnYield) -> Value:
        if on_yield is not None:
            return start(on_yield)
        depth, found, tally = machine.trace.depth, [], machine.tally()

        def keep(value: Value) -> None:
            term = tally(machine.freeze(value))
            is_certain = machine.trace.depth == depth
            found.append(term if is_certain else ("star", ("changed", term, machine.trace.condition())))

        start(keep)
        return machine.thaw(("list", tuple(found)))

    return Pending("generator", collect)


def _bind_arguments(machine: "Machine", function: Closure, args: list[Value], keywords: Keywords, frame: Frame) -> None:
    left = args[:] if function.receiver is None else [function.receiver, *args]
    named = dict(keywords)
    unknown = [each for each in left if isinstance(each, tuple) and each[0] == "star"]
    unknown += [machine.freeze(value) for name, value in named.items() if name.startswith("*")]
    for _, name, kind, default in function.node[2]:
        if kind == "*":
            value: Value = ("tuple", tuple(map(machine.freeze, left)))
            left = []
        elif kind == "**":
            pairs = [("pair", None if k.startswith("*") else ("str", k), machine.freeze(v)) for k, v in named.items()]
            value = machine.thaw(folding.container("dict", pairs))
        elif name in named:
            value = named.pop(name)
        elif left and kind != "keyword" and not any(left[0] is each for each in unknown):
            value = left.pop(0)
        elif unknown or default is None:
            value = ("index", ("tuple", tuple(unknown)), ("str", name))
        else:
            value = machine.value(default, function.frame)
        frame.names[name] = machine.weigh(value)
