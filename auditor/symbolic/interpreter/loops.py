"""`for` and `while`. A loop over known items is unrolled. Any other runs once, under a guard."""

from auditor.symbolic.condensing import condense
from auditor.symbolic.interpreter import containers
from auditor.symbolic.interpreter.assignment import assign
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.conditions import condition
from auditor.symbolic.interpreter.containers import Turn
from auditor.symbolic.interpreter.values import Cell, Flow, Frame, OpenLoop
from auditor.symbolic.logic import truth
from auditor.symbolic.normalise import folding, idioms
from auditor.symbolic.queries import items, subterms
from auditor.symbolic.terms import Changed, Each, External, Term, TupleTerm, Variable, call
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Assign, AugAssign, Block, Break, Continue, For, FunctionDef, Name, PackedBody, While
from auditor.syntax.queries import bound_names, walk
from auditor.syntax.tree import NONE, Node

_FIRST_TURN_ONLY = Guard("if", External("<first turn of the loop>"))


def run_for(interpreter: BaseInterpreter, node: For, frame: Frame) -> Flow:
    if _run_as_comprehension(interpreter, node, frame):
        return "next"
    source = interpreter.value(idioms.without_keys(node.iterable), frame)
    turns = list(containers.turns(interpreter, source))
    if len(turns) > folding.MAX_RANGE:
        first, *_, last = turns
        if last.guard and isinstance(node.target, Name) and not _mentions(node.body, node.target):
            turns = [first, last]  # A long range only repeats the body, so the turns between say nothing new.
    return _run_loop(interpreter, node, turns, frame)


def run_while(interpreter: BaseInterpreter, node: While, frame: Frame) -> Flow:
    if truth(condition(interpreter, node.test, frame)) is False:
        return interpreter.run(node.otherwise, frame)
    _forget_assigned(node.body, frame)
    test = condition(interpreter, node.test, frame)
    guard = Guard("over", test) if truth(test) is None else None
    _run_loop(interpreter, node, [Turn(NONE, guard)], frame)
    return "next"


def run_break(interpreter: BaseInterpreter, node: Break, frame: Frame) -> Flow:
    if frame.loops:
        loop = frame.loops[-1]
        interpreter.trace.exit_early(loop.start, scope=loop.whole)
    return "break"


def run_continue(interpreter: BaseInterpreter, node: Continue, frame: Frame) -> Flow:
    if frame.loops:
        loop = frame.loops[-1]
        interpreter.trace.exit_early(loop.start, scope=loop.turn)
    return "continue"


def _run_as_comprehension(interpreter: BaseInterpreter, node: For, frame: Frame) -> bool:
    """A loop that only appends to a list extends it by a comprehension. False for any other loop."""
    rewritten = idioms.as_comprehension(node)
    if rewritten is None:
        return False
    name, comprehension = rewritten
    built = interpreter.value(name, frame)
    if not isinstance(built, Cell) or built.is_shared:
        return False
    containers.call_method(interpreter, built, "extend", [interpreter.value(comprehension, frame)], {})
    return True


def _run_loop(interpreter: BaseInterpreter, node: For | While, turns: list[Turn], frame: Frame) -> Flow:
    scope = object()
    flow: Flow = "next"
    for turn in turns:
        flow = _run_turn(interpreter, node, turn, scope, frame)
        if flow not in ("next", "continue"):
            break
    ending = interpreter.run(node.otherwise, frame) if flow in ("next", "continue") else flow
    interpreter.trace.release(scope)
    if flow == "break" or (ending == "raise" and node.otherwise):
        return "next"
    return ending


def _run_turn(interpreter: BaseInterpreter, node: For | While, turn: Turn, loop_scope: object, frame: Frame) -> Flow:
    trace = interpreter.trace
    if isinstance(node, For):
        if turn.guard:
            _forget_assigned(node.body, frame)
        assign(interpreter, node.target, turn.item, frame)
    turn_scope = object()
    with trace.under(*containers.guards_of(turn)):
        frame.loops.append(OpenLoop(len(trace.stack.blocks), loop_scope, turn_scope))
        flow = interpreter.run(node.body, frame)
        frame.loops.pop()
    trace.release(turn_scope)
    if turn.guard is None:
        return flow

    # It may not have run at all, or again and again.
    _forget_assigned(node.body, frame)
    _narrow_to_last_item(interpreter.to_term(turn.item), frame)
    if flow == "break":
        trace.restrict_checks(under=turn.guard, added=_FIRST_TURN_ONLY)
    return "next"


def _narrow_to_last_item(item: Term, frame: Frame) -> None:
    """After a loop, what was worked out from any of its items holds for the last alone."""
    if not isinstance(item, (Each, TupleTerm, Variable)):
        return
    for name, value in frame.names.items():
        if isinstance(value, Node) and type(value) is not Changed and any(part is item for part in subterms(value)):
            frame.names[name] = call("last", condense(value))


def _forget_assigned(body: Block, frame: Frame) -> None:
    """A literal that a loop of unknown length assigns to is no longer known."""
    for name in _assigned_names(body):
        value = frame.names.get(name)
        if isinstance(value, Node) and (truth(value) is not None or items(value) is not None):
            frame.names[name] = Changed(value, NONE)


def _assigned_names(body: Block) -> list[str]:
    names: list[str] = []
    for node in walk(body):
        if type(node) is Assign:
            names += [name for target in node.targets for name in bound_names(target)]
        elif type(node) is AugAssign:
            names += bound_names(node.target)
    return names


def _mentions(body: Block, name: Name) -> bool:
    for node in walk(body):
        if node == name:
            return True
        if type(node) is FunctionDef and isinstance(node.body, PackedBody) and _mentions(node.body.unpack(), name):
            return True
    return False
