"""Evaluating expressions."""

import re
from collections.abc import Iterable

from auditor.changes.model import Condition
from auditor.inference import names, operators
from auditor.inference.dispatch import narrowed_to
from auditor.inference.library import ONLY_LOOK
from auditor.inference.literals import MAX_TEXT, as_set, table_of
from auditor.inference.machine import Machine
from auditor.inference.targets import assign
from auditor.inference.values import (
    MAX_PARTS,
    PLAIN,
    UNKNOWN,
    Arguments,
    BuiltinMethod,
    Closure,
    Frame,
    Immutable,
    Instance,
    Items,
    Table,
    Value,
    forget,
    join,
    symbol_of,
)
from auditor.symbolic.terms import Ref
from auditor.syntax import nodes
from auditor.syntax.nodes import Expr
from auditor.syntax.queries import dotted, final_name
from auditor.syntax.tree import NONE, AnyConstant, Constant, Str

_SUPER = nodes.Name("super")
_HUGE_WIDTH = re.compile(r"\d{3}").search


def evaluate(machine: Machine, node: Expr, frame: Frame) -> Value:
    if isinstance(node, AnyConstant):
        return node
    match node:
        case nodes.Name() | nodes.Attribute():
            return machine.passed_on(look_at(machine, node, frame))
        case nodes.Call():
            if table := _table_for_get(machine, node, frame):
                return machine.call(BuiltinMethod(table, "get"), _arguments(machine, node, frame))
            return machine.call(look_at(machine, node.function, frame), _arguments(machine, node, frame))
        case nodes.Compare():
            left = look_at(machine, node.left, frame)
            table = narrowed_to(machine, node.right, left, frame) if node.op in ("in", "not in") else None
            return operators.compare(machine, node.op, left, table or look_at(machine, node.right, frame))
        case nodes.BinaryOp():
            left, right = evaluate(machine, node.left, frame), evaluate(machine, node.right, frame)
            return operators.binary(machine, node.op, left, right)
        case nodes.UnaryOp():
            return operators.unary(machine, node.op, evaluate(machine, node.operand, frame))
        case nodes.BoolOp():
            value, _ = _either(machine, node.op == "or", node.values, frame)
            return value
        case nodes.IfExp():
            return _choice(machine, node, frame)
        case nodes.Subscript():
            return _subscript(machine, node, frame)
        case nodes.ListDisplay():
            return Items("list", _spread(machine, node.items, frame))
        case nodes.TupleDisplay():
            return Items("tuple", _spread(machine, node.items, frame))
        case nodes.SetDisplay():
            return as_set(_spread(machine, node.items, frame))
        case nodes.DictDisplay():
            return table_of([_entry(machine, pair, frame) for pair in node.pairs])
        case nodes.FString():
            return _text(machine, node, frame)
        case nodes.Comprehension():
            return _comprehension(machine, node, frame)
        case nodes.Lambda():
            function = nodes.FunctionDef("", node.parameters, (), (nodes.Return(node.value),), False, (), None)
            return closure(machine, function, frame)
        case nodes.NamedExpr():
            value = evaluate(machine, node.value, frame)
            assign(machine, node.target, value, frame)
            return value
        case nodes.Await() | nodes.Starred():
            return evaluate(machine, node.value, frame)
        case nodes.Yield() | nodes.YieldFrom():
            return _yield(machine, node, frame)
    return machine.unknown()


def look_at(machine: Machine, node: Expr, frame: Frame) -> Value:
    """An expression's value, where a function or class in it is not being passed on."""
    if chain := dotted(node):
        value, attributes = _start_of(machine, chain, frame)
        for name in attributes:
            value = names.attribute(machine, value, name)
        return value
    match node:
        case nodes.Attribute(value=nodes.Call(function=function)) if function == _SUPER:
            return _inherited(machine, node.name, frame)
        case nodes.Attribute():
            return names.attribute(machine, look_at(machine, node.value, frame), node.name)
        case nodes.TupleDisplay() if all(map(dotted, node.items)):
            return Items("tuple", [look_at(machine, item, frame) for item in node.items])
    return evaluate(machine, node, frame)


def closure(machine: Machine, function: nodes.FunctionDef, frame: Frame) -> Closure:
    made = Closure(function, frame)
    machine.passed.append(made)
    return made


def _entry(machine: Machine, pair: nodes.Pair, frame: Frame) -> tuple[Value | None, Value]:
    return evaluate(machine, pair.key, frame) if pair.key else None, evaluate(machine, pair.value, frame)


def _start_of(machine: Machine, chain: tuple[str, ...], frame: Frame) -> tuple[Value, tuple[str, ...]]:
    first, attributes = chain[0], chain[1:]
    if first in frame.imports:
        return names.global_name(machine, frame.symbol.path, (":" + frame.imports[first], *attributes))
    scope: Frame | None = frame
    while scope:
        if first in scope.names:
            return scope.names[first], attributes
        scope = scope.outer
    return names.global_name(machine, frame.symbol.path, chain)


def _inherited(machine: Machine, name: str, frame: Frame) -> Value:
    receiver, own = frame.receiver, frame.symbol.parent
    cls = receiver.cls if isinstance(receiver, Instance) else symbol_of(receiver) if isinstance(receiver, Ref) else own
    order = [cls, *machine.project.ancestors(cls)]
    for ancestor in order[order.index(own) + 1 :] if own in order else ():
        if machine.program.kind(ancestor.child(name)):
            return names.bound(machine, ancestor.child(name), receiver)
    return PLAIN if name == "__init__" else machine.unfollowed(Arguments.of(receiver))


def _arguments(machine: Machine, call: nodes.Call, frame: Frame) -> Arguments:
    if final_name(call.function) in ONLY_LOOK and not call.keywords:
        return Arguments([look_at(machine, each, frame) for each in call.args], {})
    positional = _spread(machine, call.args, frame)
    given = [(Str(each.name) if each.name else None, evaluate(machine, each.value, frame)) for each in call.keywords]
    named = table_of(list(given)).entries
    keywords = {key.value: value for key, value in named.items() if isinstance(key, Str)} if named else {}
    return Arguments(positional or [], keywords, are_partial=positional is None or named is None)


def _spread(machine: Machine, items: Iterable[Expr], frame: Frame) -> list[Value] | None:
    members: list[Value] = []
    are_known = True
    for item in items:
        value = evaluate(machine, item, frame)
        more = operators.iterate(machine, value) if isinstance(item, nodes.Starred) else [value]
        are_known = are_known and more is not None and len(members) < MAX_PARTS
        members += more or ()
    if not are_known:
        forget(Items("list", members))
    return members if are_known else None


def _either(machine: Machine, deciding: bool, operands: tuple[Expr, ...], frame: Frame) -> tuple[Value, bool | None]:
    """The value and truth of `or` if a true operand decides it, and otherwise of `and`."""
    first, rest = operands[0], operands[1:]
    value = evaluate(machine, first, frame)
    answer = operators.truth(machine, value)
    for holds in (True, False) if answer is None else (answer,):
        machine.take(frame, Condition(first, holds), is_decided=answer is not None)
    if not rest or answer is deciding:
        return value, answer
    if answer is not None:
        return _either(machine, deciding, rest, frame)
    other: Value = UNKNOWN
    with machine.assuming(frame, Condition(first, not deciding)):
        other, answer = _either(machine, deciding, rest, frame)
    return join(value, other), deciding if answer is deciding else None  # `a and False` is false whatever `a` is.


def decide(machine: Machine, test: Expr, frame: Frame) -> bool | None:
    if isinstance(test, nodes.BoolOp):
        _, answer = _either(machine, test.op == "or", test.values, frame)
        return answer
    return operators.truth(machine, evaluate(machine, test, frame))


def _choice(machine: Machine, node: nodes.IfExp, frame: Frame) -> Value:
    answer = decide(machine, node.test, frame)
    if answer is not None:
        machine.take(frame, Condition(node.test, answer))
        return evaluate(machine, node.then if answer else node.otherwise, frame)
    results = []
    for arm, holds in ((node.then, True), (node.otherwise, False)):
        with machine.assuming(frame, Condition(node.test, holds)):
            results.append(evaluate(machine, arm, frame))
    return join(*results) if len(results) == 2 else UNKNOWN


def _subscript(machine: Machine, node: nodes.Subscript, frame: Frame) -> Value:
    if isinstance(node.index, nodes.Slice):
        owner, span = evaluate(machine, node.value, frame), node.index
        bounds = [evaluate(machine, each or NONE, frame) for each in (span.lower, span.upper, span.step)]
        return operators.sliced(machine, owner, bounds)
    if dotted(node.value):
        key = evaluate(machine, node.index, frame)
        owner = narrowed_to(machine, node.value, key, frame) or evaluate(machine, node.value, frame)
        return operators.index(machine, owner, key)
    return operators.index(machine, evaluate(machine, node.value, frame), evaluate(machine, node.index, frame))


def _table_for_get(machine: Machine, call: nodes.Call, frame: Frame) -> Table | None:
    match call:
        case nodes.Call(function=nodes.Attribute(value=table, name="get"), args=(nodes.Name(id=key), *_)):
            return narrowed_to(machine, table, frame.names.get(key, UNKNOWN), frame)
    return None


def _text(machine: Machine, node: nodes.FString, frame: Frame) -> Value:
    pieces = []
    for part in node.parts:
        value = part if isinstance(part, Str) else evaluate(machine, part.value, frame)
        if (piece := _formatted(value, part)) is not None:
            pieces.append(piece)
    is_known = len(pieces) == len(node.parts) and sum(map(len, pieces)) < MAX_TEXT
    return Str("".join(pieces)) if is_known else PLAIN


def _formatted(value: Value, part: Str | nodes.FormattedValue) -> str | None:
    spec = Str("") if isinstance(part, Str) else part.spec or Str("")
    is_converted = not isinstance(part, Str) and part.conversion
    if is_converted or not isinstance(value, (Constant, Immutable)) or not isinstance(spec, Str):
        return None
    try:
        return None if _HUGE_WIDTH(spec.value) else format(value.value, spec.value)
    except (TypeError, ValueError, OverflowError):
        return None


def _yield(machine: Machine, node: nodes.Yield | nodes.YieldFrom, frame: Frame) -> Value:
    value = evaluate(machine, node.value or NONE, frame)
    more = [value] if isinstance(node, nodes.Yield) else operators.iterate(machine, value)
    items = frame.yielded
    if items and items.members is not None and more is not None and machine.can_overwrite(items):
        items.members += more
    else:
        machine.stored(Arguments.of(value, items or NONE))
    return machine.unknown()  # The caller may throw an exception in.


def _comprehension(machine: Machine, node: nodes.Comprehension, frame: Frame) -> Value:
    """It is run as the loops that it stands for."""
    collected, element = nodes.Name("<items>"), node.element
    loops: nodes.Statement
    result: Value
    if isinstance(element, nodes.Pair):
        loops, result = nodes.Assign((nodes.Subscript(collected, element.key or NONE),), element.value), Table({})
    else:
        add = nodes.Attribute(collected, "add" if node.kind == "set" else "append")
        loops, result = (
            nodes.ExprStatement(nodes.Call(add, (element,), ())),
            Items("set" if node.kind == "set" else "list", []),
        )
    for clause in reversed(node.clauses):
        for condition in reversed(clause.conditions):
            loops = nodes.If(condition, (loops,), ())
        loops = nodes.For(clause.target, clause.iterable, (loops,), ())
    inner = Frame(frame.symbol, {collected.id: result}, frame, frame.receiver, frame.imports, is_sure=frame.is_sure)
    machine.run((loops,), inner)
    return result
