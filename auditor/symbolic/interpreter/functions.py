"""Test code's own functions: follow a call into one, or sum one up when it is handed to other code."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.symbolic.effects import effect_steps
from auditor.symbolic.interpreter import storage
from auditor.symbolic.interpreter.values import Closure, Frame, Keywords, OnYield, Pending, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import call, condense
from auditor.symbolic.trace import DEFERRED, Site
from auditor.syntax.nodes import NONE, TRUE, Node, pack

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

MAX_CALL_DEPTH = 24


def invoke(interpreter: "Interpreter", function: Closure, args: list[Value], keywords: Keywords) -> Value:
    node = function.node
    if len(interpreter.active) > MAX_CALL_DEPTH or any(node is each for each in interpreter.active):
        named = {name: interpreter.to_term(value) for name, value in keywords.items()}
        return interpreter.trace.step(call(seal(interpreter, function), *map(interpreter.to_term, args), **named))
    site = interpreter.trace.site

    def start(on_yield: OnYield) -> Value:
        frame = _frame(interpreter, function, site)
        frame.on_yield = on_yield
        _bind_arguments(interpreter, function, args, keywords, frame)
        return _follow(interpreter, node, frame)

    if is_generator(interpreter, node):
        return Pending("manager", start) if function.is_context_manager else _generator(interpreter, start)
    if function.is_memoised and not node[5]:  # The same arguments give the very same object.
        key = function, *map(interpreter.to_term, (*args, *keywords.values()))
        if key not in interpreter.trace.memoised:
            interpreter.trace.memoised[key] = start(None)
        result: Value = interpreter.trace.memoised[key]
        return result
    return Pending("coroutine", start) if node[5] else start(None)


def finish(interpreter: "Interpreter", pending: Pending) -> Value:
    """Consume a coroutine or generator."""
    if pending.result is None:
        pending.result = NONE
        pending.result = pending.start(None)
    return pending.result


def is_generator(interpreter: "Interpreter", function: Node) -> bool:
    if b"yield" not in (function[4][1] if function[4][:1] == ("packed",) else pack(function[4])):
        return False
    stack: list[Node] = [interpreter.body(function)]
    while stack:
        item = stack.pop()
        if item and item[0] in ("yield", "yieldfrom"):
            return True
        if not item or item[0] not in ("def", "lambda", "class"):
            stack += [part for part in item if type(part) is tuple]
    return False


def seal(interpreter: "Interpreter", closure: Closure) -> Node:
    """A term for what a function or class does, without its names. Its checks count apart, as deferred ones."""
    kind = "function" if closure.node[0] == "def" else "type"
    stand_in = (kind, len(closure.node))
    if interpreter.shallow or sum(closure.node is each for each in interpreter.active) >= 2:
        return stand_in
    if closure.frame.parent is None and closure.receiver is None:  # it captures nothing from any test
        term, trace = interpreter.once(closure, lambda: _summary(interpreter, closure, kind), stand_in)
        interpreter.trace.adopt(trace)
        return interpreter.to_term(term)
    if closure.sealed is None:
        closure.sealed = stand_in
        closure.sealed = _summary(interpreter, closure, kind)
    return closure.sealed


def _summary(interpreter: "Interpreter", closure: Closure, kind: str) -> Node:
    trace = interpreter.trace
    interpreter.summary_depth += 1
    first_check = len(trace.checks)
    with trace.apart() as steps, trace.under(DEFERRED):
        parts = (_summarise_function if kind == "function" else _summarise_class)(interpreter, closure)
    interpreter.summary_depth -= 1
    outer = trace.guards | {DEFERRED}
    effects = [
        ("tuple", (condense(step.term), *sorted((condense(guard.term) for guard in step.guards - outer), key=repr)))
        for step in effect_steps(steps, trace, first_check, parts, with_tidying=True)
    ]
    # However harmless its taker looks, it may be called.
    for step in (step for step in steps if step.term[0] == "patch"):
        trace.step(("patch", *step.term[1:]), for_effect=True)
    return (kind, *parts, tuple(effects))


def _summarise_function(interpreter: "Interpreter", function: Closure) -> Node:
    frame = _frame(interpreter, function, interpreter.trace.site)
    params = function.node[2]
    for position, (_, name, _, _) in enumerate(params):
        frame.names[name] = ("var", f"{'_' * (interpreter.summary_depth - 1)}arg{position}")
    if function.receiver is not None and params:
        frame.names[params[0][1]] = function.receiver
    shape = tuple(
        ("kw", kind, interpreter.term(default, function.frame) if default else NONE) for _, _, kind, default in params
    )
    return (shape, condense(interpreter.to_term(_follow(interpreter, function.node, frame))))


def _summarise_class(interpreter: "Interpreter", cls: Closure) -> Node:
    _, _, bases, keywords, _, body, _ = interpreter.versions(cls).to_sum_up
    frame = _frame(interpreter, cls, interpreter.trace.site)
    parents = [interpreter.term(base, cls.frame) for base in bases if base != ("name", "object")]
    header = (*parents, *(("kw", name, interpreter.term(value, cls.frame)) for _, name, value in keywords))
    interpreter.active.append(cls.node)
    interpreter.run(body, frame)
    members, frame.names = frame.names, {}  # methods can't see the class body's names
    sealed = [("kw", interpreter.naming.member(name), interpreter.to_term(value)) for name, value in members.items()]
    interpreter.active.pop()
    # The order of fields can matter, and that of methods can't.
    return (header, tuple(sorted(sealed, key=lambda member: member[1] if member[2][0] == "function" else "")))


def _frame(interpreter: "Interpreter", closure: Closure, site: Site) -> Frame:
    frame = Frame(closure.frame.owner, closure.frame, len(interpreter.trace.blocks))
    frame.site = site
    return frame


def _follow(interpreter: "Interpreter", function: Node, frame: Frame) -> Value:
    site = interpreter.trace.site
    interpreter.active.append(function)
    if interpreter.run(interpreter.body(function), frame) == "next":
        frame.returns.append((TRUE, NONE))
    interpreter.active.pop()
    interpreter.trace.release(frame)
    interpreter.trace.site = site
    return first_of(interpreter, frame.returns)


def first_of(interpreter: "Interpreter", results: list[tuple[Node, Value]]) -> Value:
    """The first of some values whose condition holds."""
    result = results[-1][1] if results else NONE
    for test, value in reversed(results[:-1]):
        result = storage.either(interpreter, test, value, result)
    return result


def _generator(interpreter: "Interpreter", start: Callable[[OnYield], Value]) -> Pending:
    def collect(on_yield: OnYield) -> Value:
        if on_yield is not None:
            return start(on_yield)
        depth, found, tally = interpreter.trace.depth, [], interpreter.tally()

        def keep(value: Value) -> None:
            term = tally(interpreter.to_term(value))
            is_certain = interpreter.trace.depth == depth
            found.append(term if is_certain else ("star", ("changed", term, interpreter.trace.condition())))

        start(keep)
        return interpreter.from_term(("list", tuple(found)))

    return Pending("generator", collect)


def _bind_arguments(
    interpreter: "Interpreter", function: Closure, args: list[Value], keywords: Keywords, frame: Frame
) -> None:
    left = args[:] if function.receiver is None else [function.receiver, *args]
    named = dict(keywords)
    unknown = [each for each in left if isinstance(each, tuple) and each[0] == "star"]
    unknown += [interpreter.to_term(value) for name, value in named.items() if name.startswith("*")]
    for _, name, kind, default in function.node[2]:
        if kind == "*":
            value: Value = ("tuple", tuple(map(interpreter.to_term, left)))
            left = []
        elif kind == "**":
            pairs = [
                ("pair", None if k.startswith("*") else ("str", k), interpreter.to_term(v)) for k, v in named.items()
            ]
            value = interpreter.from_term(folding.container("dict", pairs))
        elif name in named:
            value = named.pop(name)
        elif left and kind != "keyword" and not any(left[0] is each for each in unknown):
            value = left.pop(0)
        elif unknown or default is None:
            value = ("index", ("tuple", tuple(unknown)), ("str", name))
        else:
            value = interpreter.value(default, function.frame)
        frame.names[name] = interpreter.weigh(value)
