"""The value of each kind of expression. Calls and comprehensions have modules of their own."""

from collections.abc import Callable
from typing import TypeGuard, get_args

from auditor.symbolic.interpreter import conditions, containers, names
from auditor.symbolic.interpreter.assignment import assign
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.call_sites import evaluate_call, evaluate_items
from auditor.symbolic.interpreter.comprehensions import evaluate_comprehension, evaluate_pair
from auditor.symbolic.interpreter.values import Closure, Frame, Pending, Value, is_shared
from auditor.symbolic.logic import negate, truth
from auditor.symbolic.normalise import folding, formatting, idioms
from auditor.symbolic.queries import items
from auditor.symbolic.terms import (
    AwaitTerm,
    BoolTerm,
    DictTerm,
    FormatTerm,
    PairTerm,
    SliceTerm,
    StarredTerm,
    SubscriptTerm,
    Term,
    YieldFromTerm,
    YieldTerm,
)
from auditor.symbolic.trace import Guard
from auditor.syntax import nodes
from auditor.syntax.nodes import Expr
from auditor.syntax.queries import dotted
from auditor.syntax.tree import FALSE, NONE, AnyConstant, Constant, Node, Str

_CONSTANTS = frozenset(get_args(AnyConstant))
_DISPLAY_KINDS: dict[type, str] = {nodes.ListDisplay: "list", nodes.TupleDisplay: "tuple", nodes.SetDisplay: "set"}


def _constant(interpreter: BaseInterpreter, node: AnyConstant, frame: Frame) -> Value:
    return node


def _string(interpreter: BaseInterpreter, node: Str, frame: Frame) -> Term:
    return interpreter.naming.text(node) if interpreter.follows_moves else node


def _name(interpreter: BaseInterpreter, node: nodes.Name, frame: Frame) -> Value:
    return names.look_up(interpreter, (node.id,), frame)


def _attribute(interpreter: BaseInterpreter, node: nodes.Attribute, frame: Frame) -> Value:
    if chain := dotted(node):
        return names.look_up(interpreter, chain, frame)
    return names.attribute(interpreter, interpreter.value(node.value, frame), node.name)


def _subscript(interpreter: BaseInterpreter, node: nodes.Subscript, frame: Frame) -> Value:
    whole = interpreter.value(node.value, frame)
    key = interpreter.term(node.index, frame)
    if is_shared(whole):
        return SubscriptTerm(interpreter.to_term(whole), key)
    return interpreter.from_term(folding.index(interpreter.to_term(whole), key))


def _slice(interpreter: BaseInterpreter, node: nodes.Slice, frame: Frame) -> Value:
    return SliceTerm(*[_optional(interpreter, bound, frame) for bound in (node.lower, node.upper, node.step)])


def _optional(interpreter: BaseInterpreter, node: Expr | None, frame: Frame) -> Term | None:
    return None if node is None else interpreter.term(node, frame)


def _starred(interpreter: BaseInterpreter, node: nodes.Starred, frame: Frame) -> Value:
    return StarredTerm(interpreter.term(node.value, frame))


def _fstring(interpreter: BaseInterpreter, node: nodes.FString, frame: Frame) -> Value:
    parts: list[Term] = []
    for part in node.parts:
        if isinstance(part, Str):
            parts.append(_string(interpreter, part, frame))
        else:
            value = interpreter.term(part.value, frame)
            parts.append(FormatTerm(value, part.conversion, _optional(interpreter, part.spec, frame)))
    return formatting.text(parts)


def _display(interpreter: BaseInterpreter, node: nodes.Display, frame: Frame) -> Value:
    kind = _DISPLAY_KINDS[type(node)]
    written = node.items
    if _are_constants(written) and not interpreter.follows_moves:
        return interpreter.from_term(folding.container(kind, written))
    members = interpreter.to_terms(evaluate_items(interpreter, node.items, frame))
    return interpreter.from_term(folding.container(kind, members))


def _are_constants(written: tuple[Expr, ...]) -> TypeGuard[tuple[AnyConstant, ...]]:
    return _CONSTANTS.issuperset(map(type, written))


def _dict(interpreter: BaseInterpreter, node: nodes.DictDisplay, frame: Frame) -> Value:
    pairs: list[PairTerm] = []
    for written in node.pairs:
        pair = evaluate_pair(interpreter, written, frame)
        if pair.key is None and isinstance(pair.value, DictTerm):
            pairs += pair.value.pairs
        else:
            pairs.append(pair)
    return interpreter.from_term(folding.container("dict", pairs))


def _unary(interpreter: BaseInterpreter, node: nodes.UnaryOp, frame: Frame) -> Value:
    return folding.unary(node.op, conditions.condition(interpreter, node.operand, frame))


def _binary(interpreter: BaseInterpreter, node: nodes.BinaryOp, frame: Frame) -> Value:
    left, right = interpreter.term(node.left, frame), interpreter.term(node.right, frame)
    return interpreter.from_term(folding.binary(node.op, left, right))


def _compare(interpreter: BaseInterpreter, node: nodes.Compare, frame: Frame) -> Value:
    right_node = idioms.without_keys(node.right) if node.op in ("in", "not in") else node.right
    left, right = interpreter.value(node.left, frame), interpreter.value(right_node, frame)
    if node.left == node.right:  # `f(x) == f(x)` can't be relied on to fail
        right = left
    return conditions.compare(interpreter, node.op, left, right)


def _boolean(interpreter: BaseInterpreter, node: nodes.BoolOp, frame: Frame) -> Value:
    deciding = node.op == "or"  # the truth at which evaluation stops
    undecided: list[Term] = []
    value: Value = FALSE
    for number, operand in enumerate(node.values, start=1):
        reached_if = [negate(term) for term in undecided] if deciding else undecided
        with interpreter.trace.under(*[Guard("if", term) for term in reached_if]):
            value = interpreter.value(operand, frame)
        term = conditions.as_condition(interpreter, value)
        known = truth(term)
        is_final = known is deciding or number == len(node.values)
        if known is None or (undecided and is_final):
            undecided.append(term)
        if is_final:
            break
    match undecided:
        case []:
            return value
        case [only]:
            return only
    return BoolTerm(node.op, tuple(undecided))


def _conditional(interpreter: BaseInterpreter, node: nodes.IfExp, frame: Frame) -> Value:
    test = conditions.branch_condition(interpreter, node.test, frame)
    if (known := truth(test)) is not None:
        return interpreter.value(node.then if known else node.otherwise, frame)
    with interpreter.trace.under(Guard("if", test)):
        then = interpreter.value(node.then, frame)
    with interpreter.trace.under(Guard("if", negate(test))):
        return conditions.either(interpreter, test, then, interpreter.value(node.otherwise, frame))


def _lambda(interpreter: BaseInterpreter, node: nodes.Lambda, frame: Frame) -> Value:
    body = (nodes.Return(node.value),)
    function = nodes.FunctionDef("<lambda>", node.parameters, (), body, is_async=False, annotations=(), doctest=None)
    return Closure(function, frame)


def _named_expression(interpreter: BaseInterpreter, node: nodes.NamedExpr, frame: Frame) -> Value:
    value = interpreter.value(node.value, frame)
    assign(interpreter, node.target, value, frame)
    return value


def _await(interpreter: BaseInterpreter, node: nodes.Await, frame: Frame) -> Value:
    value = interpreter.value(node.value, frame)
    if isinstance(value, Pending):
        return value.finish()
    term = interpreter.to_term(value)
    return term if isinstance(term, Constant) else interpreter.trace.step(AwaitTerm(term))


def _yield(interpreter: BaseInterpreter, node: nodes.Yield, frame: Frame) -> Value:
    value = interpreter.value(node.value, frame) if node.value else NONE
    if frame.on_yield is None:
        return interpreter.trace.step(YieldTerm(interpreter.to_term(value)), for_effect=True)
    frame.on_yield(value)
    return NONE


def _yield_from(interpreter: BaseInterpreter, node: nodes.YieldFrom, frame: Frame) -> Value:
    source = interpreter.value(node.value, frame)
    term = interpreter.to_term(source)
    if frame.on_yield is None:
        return interpreter.trace.step(YieldFromTerm(term), for_effect=True)
    if (members := items(term)) is not None:
        for member in members:
            frame.on_yield(interpreter.from_term(member))
        return NONE
    for turn in containers.turns(interpreter, source, with_start=False):
        with interpreter.trace.under(*containers.guards_of(turn)):
            frame.on_yield(turn.item)
    return NONE


# Each takes the interpreter, a node of that type and a frame.
EVALUATORS: dict[type[Node], Callable[..., Value]] = {
    **dict.fromkeys(_CONSTANTS, _constant),
    **dict.fromkeys(_DISPLAY_KINDS, _display),
    Str: _string,
    nodes.Name: _name,
    nodes.Attribute: _attribute,
    nodes.Subscript: _subscript,
    nodes.Slice: _slice,
    nodes.Starred: _starred,
    nodes.FString: _fstring,
    nodes.DictDisplay: _dict,
    nodes.Call: evaluate_call,
    nodes.UnaryOp: _unary,
    nodes.BinaryOp: _binary,
    nodes.Compare: _compare,
    nodes.BoolOp: _boolean,
    nodes.IfExp: _conditional,
    nodes.Lambda: _lambda,
    nodes.NamedExpr: _named_expression,
    nodes.Comprehension: evaluate_comprehension,
    nodes.Await: _await,
    nodes.Yield: _yield,
    nodes.YieldFrom: _yield_from,
}
