"""The effect of each kind of statement, but for `with` and `try`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from auditor.source.nodes import NONE, TRUE, Node, bound_names, pack, walk
from auditor.source.targets import import_target
from auditor.suite.checks import blocks, folding, idioms, names, storage
from auditor.suite.checks.branches import branch
from auditor.suite.checks.evaluation import choice, condition
from auditor.suite.checks.terms import call, condense, items, last_name, subterms, truth
from auditor.suite.checks.trace import DEFERRED, Guard
from auditor.suite.checks.values import Cell, Closure, Flow, Frame, Value
from auditor.suite.checks.vocabulary import as_statement

if TYPE_CHECKING:
    from auditor.suite.checks.machine import Machine

_SKIPS = frozenset({"SkipTest", "Skipped", "SystemExit", "UnsatisfiedAssumption", "KeyboardInterrupt"})
_OUTCOMES = (("ext", "pytest.skip.Exception"), ("ext", "pytest.xfail.Exception"))


def _expression(machine: "Machine", node: Node, frame: Frame) -> Flow:
    value = machine.value(node[1], frame)
    return as_statement(machine, value) if isinstance(value, tuple) else "next"


def _assign(machine: "Machine", node: Node, frame: Frame) -> None:
    value = machine.value(node[2], frame)
    if node[1] == (("name", "_"),) and isinstance(value, tuple):
        as_statement(machine, value)
    if isinstance(value, tuple) and not machine.shallow:
        machine.trace.reads.note(value, machine.trace)
    for target in node[1]:
        storage.assign(machine, target, value, frame)
        if target[0] in ("tuple", "list") and items(target) is not None and isinstance(value, tuple):
            machine.trace.lengths.append(("compare", "==", call("len", value), ("int", len(target[1]))))


def _field(machine: "Machine", node: Node, frame: Frame) -> None:
    storage.assign(machine, node[1], machine.value(node[3], frame) if node[3] else ("var", "field"), frame)


def _augment(machine: "Machine", node: Node, frame: Frame) -> None:
    old, operand = machine.value(node[2], frame), machine.value(node[3], frame)
    if isinstance(old, Cell) and node[1] in "+|":
        storage.call_method(machine, old, "extend" if node[1] == "+" else "update", [operand], {})
    else:
        storage.assign(machine, node[2], folding.binary(node[1], machine.freeze(old), machine.freeze(operand)), frame)


def _delete(machine: "Machine", node: Node, frame: Frame) -> None:
    for target in node[1]:
        storage.assign(machine, target, storage.DELETED, frame)


def _assert(machine: "Machine", node: Node, frame: Frame) -> Flow:
    claim = condition(machine, node[1], frame)
    machine.trace.check(claim)
    return "raise" if truth(claim) is False and machine.trace.blocks else "next"


def _return(machine: "Machine", node: Node, frame: Frame) -> Flow:
    frame.returns.append((machine.trace.passage(frame.entry), machine.value(node[1], frame) if node[1] else NONE))
    machine.trace.leave(frame.entry, frame)
    return "return"


def _jump(machine: "Machine", node: Node, frame: Frame) -> Flow:
    if frame.loops:
        start, loop, turn = frame.loops[-1]
        machine.trace.leave(start, loop if node[0] == "break" else turn)
    return "break" if node[0] == "break" else "continue"


def _raise(machine: "Machine", node: Node, frame: Frame) -> Flow:
    if node[1] is None:
        return "raise"
    error = machine.term(node[1], frame)
    kind = error[1] if error[0] == "call" else error
    is_direct = DEFERRED not in machine.trace.blocks  # elsewhere, something is waiting to catch it
    if is_direct and (last_name(kind) in _SKIPS or kind in _OUTCOMES):
        machine.trace.disable("skip")
        return "next"
    if is_direct or last_name(kind) in ("AssertionError", "failureException"):
        machine.trace.fail()
    else:
        machine.trace.step(("throws", kind if error[2:] == ((), ()) else error), for_effect=True)
    return "raise"


def _import(machine: "Machine", node: Node, frame: Frame) -> None:
    frame.names[node[1]] = names.imported(machine, frame.owner.path, import_target(node))


def _declare(machine: "Machine", node: Node, frame: Frame) -> None:
    frame.outer.update(name for _, name in node[1])


def _define(machine: "Machine", node: Node, frame: Frame) -> None:
    value: Value = Closure(node, frame)
    frame.names[node[1]] = value
    written = node[3] if node[0] == "def" else machine.versions(Closure(node, frame)).to_call[4]
    decorators = [machine.value(each, frame) for each in written]
    for decorator in reversed(decorators):
        value = machine.call(decorator, [value], {})
    frame.names[node[1]] = value


def _if(machine: "Machine", node: Node, frame: Frame) -> Flow:
    test = choice(machine, node[1], frame)
    if (known := truth(test)) is not None:
        return machine.run(node[2] if known else node[3], frame)
    return branch(machine, frame, test, lambda: machine.run(node[2], frame), lambda: machine.run(node[3], frame))


def _for(machine: "Machine", node: Node, frame: Frame) -> Flow:
    building = idioms.as_comprehension(node)
    if building and isinstance(built := machine.value(building[0], frame), Cell) and not built.shared:
        storage.call_method(machine, built, "extend", [machine.value(building[1], frame)], {})
        return "next"
    source = machine.value(idioms.without_keys(node[2]), frame)
    turns = list(storage.turns(machine, source))
    if len(turns) > folding.MAX_RANGE and turns[-1][1] and node[1][0] == "name" and pack(node[1]) not in pack(node[3]):
        turns = [turns[0], turns[-1]]  # A long range only repeats the body, so the turns between say nothing new.
    return _loop(machine, frame, node[1], turns, node[3], node[4])


def _while(machine: "Machine", node: Node, frame: Frame) -> Flow:
    if truth(condition(machine, node[1], frame)) is False:
        return machine.run(node[3], frame)
    _forget_assigned(machine, node[2], frame)
    test = condition(machine, node[1], frame)
    guards = (Guard("over", test),) if truth(test) is None else ()
    _loop(machine, frame, None, [(NONE, guards)], node[2], node[3])
    return "next"


def _loop(
    machine: "Machine",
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
            _forget_assigned(machine, body, frame)
        if target:
            storage.assign(machine, target, item, frame)
        with machine.trace.under(*guards):
            frame.loops.append((len(machine.trace.blocks), loop, turn))
            flow = machine.run(body, frame)
            frame.loops.pop()
        machine.trace.release(turn)
        if guards:  # it may not have run at all, or again and again
            _forget_assigned(machine, body, frame)
            _leave_last_turn(machine.freeze(item), frame)
            if flow == "break":
                _limit_to_first_turn(machine, guards[0])
            flow = "next"
        if flow not in ("next", "continue"):
            break
    ending = machine.run(otherwise, frame) if flow in ("next", "continue") else flow
    machine.trace.release(loop)
    return "next" if flow == "break" or (ending == "raise" and otherwise) else ending


def _leave_last_turn(item: Node, frame: Frame) -> None:
    """After a loop, what was worked out from any of its items holds for the last alone."""
    for name, value in frame.names.items() if item[0] in ("each", "tuple", "var") else ():
        if isinstance(value, tuple) and value[0] != "changed" and any(part is item for part in subterms(value)):
            frame.names[name] = call("last", condense(value))


def _limit_to_first_turn(machine: "Machine", loop: Guard) -> None:
    once = Guard("if", ("ext", "<first turn of the loop>"))
    checks = machine.trace.checks
    checks[:] = [check._replace(guards=check.guards | {once}) if loop in check.guards else check for check in checks]


def _forget_assigned(machine: "Machine", body: tuple[Node, ...], frame: Frame) -> None:
    """A literal that a loop of unknown length assigns to is no longer known."""
    for node in walk(body):
        targets = node[1] if node[0] == "assign" else (node[2],) if node[0] == "augassign" else ()
        for name in (name for target in targets for name in bound_names(target)):
            value = frame.names.get(name)
            if isinstance(value, tuple) and (truth(value) is not None or items(value) is not None):
                frame.names[name] = ("changed", value, NONE)


def _match(machine: "Machine", node: Node, frame: Frame) -> Flow:
    subject = machine.term(node[1], frame)

    def try_cases(cases: Node) -> Flow:
        if not cases:
            return "next"
        _, pattern, guard, body = cases[0]
        frame.names |= {each[1]: ("attr", subject, each[1]) for each in walk(pattern) if each[0] == "capture"}
        is_wildcard = pattern[1] == "as" and all(part[0] == "capture" for part in pattern[2])
        test = TRUE if is_wildcard else ("matches", subject, pattern)
        test = ("bool", "and", (test, condition(machine, guard, frame))) if guard else test
        if test != TRUE:
            return branch(machine, frame, test, lambda: machine.run(body, frame), lambda: try_cases(cases[1:]))
        return machine.run(body, frame)

    return try_cases(node[2])


BY_TAG: dict[str, Callable[[Any, Node, Frame], Flow | None]] = {
    "expr": _expression,
    "assign": _assign,
    "field": _field,
    "augassign": _augment,
    "typealias": lambda machine, node, frame: storage.assign(machine, node[1], ("var", "type"), frame),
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
