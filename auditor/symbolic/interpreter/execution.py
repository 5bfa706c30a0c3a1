"""The effect of each kind of statement, but for `with` and `try`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from auditor.symbolic.interpreter import blocks, names, storage
from auditor.symbolic.interpreter.branches import branch
from auditor.symbolic.interpreter.evaluation import choice, condition
from auditor.symbolic.interpreter.library import as_statement
from auditor.symbolic.interpreter.values import Cell, Closure, Flow, Frame, Value
from auditor.symbolic.normalise import folding, idioms
from auditor.symbolic.terms import call, condense, items, last_name, subterms, truth
from auditor.symbolic.trace import DEFERRED, Guard
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import NONE, TRUE, Node, bound_names, pack, walk

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

_SKIPS = frozenset({"SkipTest", "Skipped", "SystemExit", "UnsatisfiedAssumption", "KeyboardInterrupt"})
_OUTCOMES = (("ext", "pytest.skip.Exception"), ("ext", "pytest.xfail.Exception"))


def _expression(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    value = interpreter.value(node[1], frame)
    return as_statement(interpreter, value) if isinstance(value, tuple) else "next"


def _assign(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    value = interpreter.value(node[2], frame)
    if node[1] == (("name", "_"),) and isinstance(value, tuple):
        as_statement(interpreter, value)
    if isinstance(value, tuple) and not interpreter.shallow:
        interpreter.trace.reads.note(value, interpreter.trace)
    for target in node[1]:
        storage.assign(interpreter, target, value, frame)
        if target[0] in ("tuple", "list") and items(target) is not None and isinstance(value, tuple):
            interpreter.trace.lengths.append(("compare", "==", call("len", value), ("int", len(target[1]))))


def _field(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    storage.assign(interpreter, node[1], interpreter.value(node[3], frame) if node[3] else ("var", "field"), frame)


def _augment(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    old, operand = interpreter.value(node[2], frame), interpreter.value(node[3], frame)
    if isinstance(old, Cell) and node[1] in "+|":
        storage.call_method(interpreter, old, "extend" if node[1] == "+" else "update", [operand], {})
    else:
        storage.assign(
            interpreter, node[2], folding.binary(node[1], interpreter.to_term(old), interpreter.to_term(operand)), frame
        )


def _delete(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    for target in node[1]:
        storage.assign(interpreter, target, storage.DELETED, frame)


def _assert(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    claim = condition(interpreter, node[1], frame)
    interpreter.trace.check(claim)
    return "raise" if truth(claim) is False and interpreter.trace.blocks else "next"


def _return(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    frame.returns.append(
        (interpreter.trace.passage(frame.entry), interpreter.value(node[1], frame) if node[1] else NONE)
    )
    interpreter.trace.leave(frame.entry, frame)
    return "return"


def _jump(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    if frame.loops:
        start, loop, turn = frame.loops[-1]
        interpreter.trace.leave(start, loop if node[0] == "break" else turn)
    return "break" if node[0] == "break" else "continue"


def _raise(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    if node[1] is None:
        return "raise"
    error = interpreter.term(node[1], frame)
    kind = error[1] if error[0] == "call" else error
    is_direct = DEFERRED not in interpreter.trace.blocks  # elsewhere, something is waiting to catch it
    if is_direct and (last_name(kind) in _SKIPS or kind in _OUTCOMES):
        interpreter.trace.disable("skip")
        return "next"
    if is_direct or last_name(kind) in ("AssertionError", "failureException"):
        interpreter.trace.fail()
    else:
        interpreter.trace.step(("throws", kind if error[2:] == ((), ()) else error), for_effect=True)
    return "raise"


def _import(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    frame.names[node[1]] = names.imported(interpreter, frame.owner.path, import_target(node))


def _declare(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    frame.outer.update(name for _, name in node[1])


def _define(interpreter: "Interpreter", node: Node, frame: Frame) -> None:
    value: Value = Closure(node, frame)
    frame.names[node[1]] = value
    written = node[3] if node[0] == "def" else interpreter.versions(Closure(node, frame)).to_call[4]
    decorators = [interpreter.value(each, frame) for each in written]
    for decorator in reversed(decorators):
        value = interpreter.call(decorator, [value], {})
    frame.names[node[1]] = value


def _if(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    test = choice(interpreter, node[1], frame)
    if (known := truth(test)) is not None:
        return interpreter.run(node[2] if known else node[3], frame)
    return branch(
        interpreter, frame, test, lambda: interpreter.run(node[2], frame), lambda: interpreter.run(node[3], frame)
    )


def _for(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    building = idioms.as_comprehension(node)
    if building and isinstance(built := interpreter.value(building[0], frame), Cell) and not built.shared:
        storage.call_method(interpreter, built, "extend", [interpreter.value(building[1], frame)], {})
        return "next"
    source = interpreter.value(idioms.without_keys(node[2]), frame)
    turns = list(storage.turns(interpreter, source))
    if len(turns) > folding.MAX_RANGE and turns[-1][1] and node[1][0] == "name" and pack(node[1]) not in pack(node[3]):
        turns = [turns[0], turns[-1]]  # A long range only repeats the body, so the turns between say nothing new.
    return _loop(interpreter, frame, node[1], turns, node[3], node[4])


def _while(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    if truth(condition(interpreter, node[1], frame)) is False:
        return interpreter.run(node[3], frame)
    _forget_assigned(interpreter, node[2], frame)
    test = condition(interpreter, node[1], frame)
    guards = (Guard("over", test),) if truth(test) is None else ()
    _loop(interpreter, frame, None, [(NONE, guards)], node[2], node[3])
    return "next"


def _loop(
    interpreter: "Interpreter",
    frame: Frame,
    target: Node | None,
    turns: Sequence[tuple[Value, tuple[Guard, ...]]],
    body: tuple[Node, ...],
    otherwise: tuple[Node, ...],
) -> Flow:
    loop = object()
    flow: Flow = "next"
    for item, guards in turns:
        turn = object()
        if guards and target:
            _forget_assigned(interpreter, body, frame)
        if target:
            storage.assign(interpreter, target, item, frame)
        with interpreter.trace.under(*guards):
            frame.loops.append((len(interpreter.trace.blocks), loop, turn))
            flow = interpreter.run(body, frame)
            frame.loops.pop()
        interpreter.trace.release(turn)
        if guards:  # it may not have run at all, or again and again
            _forget_assigned(interpreter, body, frame)
            _leave_last_turn(interpreter.to_term(item), frame)
            if flow == "break":
                _limit_to_first_turn(interpreter, guards[0])
            flow = "next"
        if flow not in ("next", "continue"):
            break
    ending = interpreter.run(otherwise, frame) if flow in ("next", "continue") else flow
    interpreter.trace.release(loop)
    return "next" if flow == "break" or (ending == "raise" and otherwise) else ending


def _leave_last_turn(item: Node, frame: Frame) -> None:
    """After a loop, what was worked out from any of its items holds for the last alone."""
    for name, value in frame.names.items() if item[0] in ("each", "tuple", "var") else ():
        if isinstance(value, tuple) and value[0] != "changed" and any(part is item for part in subterms(value)):
            frame.names[name] = call("last", condense(value))


def _limit_to_first_turn(interpreter: "Interpreter", loop: Guard) -> None:
    once = Guard("if", ("ext", "<first turn of the loop>"))
    checks = interpreter.trace.checks
    checks[:] = [check._replace(guards=check.guards | {once}) if loop in check.guards else check for check in checks]


def _forget_assigned(interpreter: "Interpreter", body: tuple[Node, ...], frame: Frame) -> None:
    """A literal that a loop of unknown length assigns to is no longer known."""
    for node in walk(body):
        targets = node[1] if node[0] == "assign" else (node[2],) if node[0] == "augassign" else ()
        for name in (name for target in targets for name in bound_names(target)):
            value = frame.names.get(name)
            if isinstance(value, tuple) and (truth(value) is not None or items(value) is not None):
                frame.names[name] = ("changed", value, NONE)


def _match(interpreter: "Interpreter", node: Node, frame: Frame) -> Flow:
    subject = interpreter.term(node[1], frame)

    def try_cases(cases: Node) -> Flow:
        if not cases:
            return "next"
        _, pattern, guard, body = cases[0]
        frame.names |= {each[1]: ("attr", subject, each[1]) for each in walk(pattern) if each[0] == "capture"}
        is_wildcard = pattern[1] == "as" and all(part[0] == "capture" for part in pattern[2])
        test = TRUE if is_wildcard else ("matches", subject, pattern)
        test = ("bool", "and", (test, condition(interpreter, guard, frame))) if guard else test
        if test != TRUE:
            return branch(interpreter, frame, test, lambda: interpreter.run(body, frame), lambda: try_cases(cases[1:]))
        return interpreter.run(body, frame)

    return try_cases(node[2])


BY_TAG: dict[str, Callable[[Any, Node, Frame], Flow | None]] = {
    "expr": _expression,
    "assign": _assign,
    "field": _field,
    "augassign": _augment,
    "typealias": lambda interpreter, node, frame: storage.assign(interpreter, node[1], ("var", "type"), frame),
    "del": _delete,
    "assert": _assert,
    "return": _return,
    "break": _jump,
    "continue": _jump,
    "raise": _raise,
    "import": _import,
    "from": _import,
    "global": _declare,
    "nonlocal": _declare,
    "def": _define,
    "class": _define,
    "if": _if,
    "for": _for,
    "while": _while,
    "match": _match,
    "with": blocks.run_with,
    "try": blocks.run_try,
}
