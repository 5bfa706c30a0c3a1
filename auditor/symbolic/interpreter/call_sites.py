"""Evaluates a call as it is written: its function and its arguments, in Python's order."""

from auditor.models.containers import BUILTIN_MUTATORS
from auditor.symbolic.condensing import condense
from auditor.symbolic.interpreter import containers, library, names
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.values import Cell, Frame, Instance, Keywords, Value
from auditor.symbolic.normalise import idioms
from auditor.symbolic.queries import items
from auditor.symbolic.terms import DictTerm, StarredTerm, Term, TupleTerm, call
from auditor.syntax.nodes import Attribute, Call, Expr, Keyword, Name, Starred, Subscript
from auditor.syntax.queries import final_name
from auditor.syntax.tree import NONE, Node, Str

_SUPER = Name("super")


def evaluate_call(interpreter: BaseInterpreter, node: Call, frame: Frame) -> Value:
    callee = node.function
    if callee == _SUPER:
        return _super(frame)
    if not node.keywords and final_name(callee) in idioms.CALLS and (plain := idioms.plain_call(node)) is not node:
        return interpreter.value(plain, frame)
    if type(callee) is Attribute and callee.name in containers.METHODS:
        return _call_container_method(interpreter, node, callee, frame)

    function = interpreter.value(callee, frame)
    if interpreter.shallow and isinstance(function, Node) and library.is_unknown(function):
        return interpreter.trace.step(call(condense(function)))  # Its arguments can't make a check vanish.
    args = evaluate_items(interpreter, node.args, frame)
    keywords = _evaluate_keywords(interpreter, node.keywords, frame)
    return interpreter.call_from(frame, function, _with_repeat_shared(node, args), keywords)


def evaluate_items(interpreter: BaseInterpreter, written: tuple[Expr, ...], frame: Frame) -> list[Value]:
    """The items of a display or a call, with each `*iterable` spread out if its items are known."""
    values: list[Value] = []
    for node in written:
        if type(node) is not Starred:
            values.append(interpreter.value(node, frame))
            continue
        whole = interpreter.term(node.value, frame)
        members = items(whole)
        if members is None:
            values.append(StarredTerm(whole))
        else:
            values += map(interpreter.from_term, members)
    return values


def _call_container_method(interpreter: BaseInterpreter, node: Call, method: Attribute, frame: Frame) -> Value:
    """For a name such as `append`, whose owner may be one of the test's own containers."""
    owner = interpreter.value(method.value, frame)
    args = evaluate_items(interpreter, node.args, frame)
    keywords = _evaluate_keywords(interpreter, node.keywords, frame)
    if isinstance(owner, Cell):
        result = containers.call_method(interpreter, owner, method.name, args, keywords)
    else:
        function = names.attribute(interpreter, owner, method.name)
        result = interpreter.call_from(frame, function, _with_repeat_shared(node, args), keywords)
    if isinstance(method.value, Subscript) and method.name in BUILTIN_MUTATORS:
        containers.alter_nested(interpreter, method, TupleTerm(tuple(interpreter.to_terms(args))), frame)
    return result


def _evaluate_keywords(interpreter: BaseInterpreter, written: tuple[Keyword, ...], frame: Frame) -> Keywords:
    keywords: Keywords = {}
    for keyword in written:
        value = interpreter.value(keyword.value, frame)
        if keyword.name is not None:
            keywords[keyword.name] = value
        elif (entries := _entries_by_name(interpreter.to_term(value))) is not None:
            keywords |= {name: interpreter.from_term(term) for name, term in entries.items()}
        else:
            keywords[f"*{len(keywords)}"] = value
    return keywords


def _entries_by_name(mapping: Term) -> dict[str, Term] | None:
    """The entries of a dict whose keys are all known strings."""
    if not isinstance(mapping, DictTerm):
        return None
    entries = {}
    for pair in mapping.pairs:
        if not isinstance(pair.key, Str):
            return None
        entries[pair.key.value] = pair.value
    return entries


def _with_repeat_shared(node: Call, args: list[Value]) -> list[Value]:
    """In `assertEqual(f(x), f(x))` both arguments are one value, as both sides are in `f(x) == f(x)`."""
    if len(args) == len(node.args) == 2:
        first_written, second_written = node.args
        if first_written == second_written:
            first, _ = args
            return [first, first]
    return args


def _super(frame: Frame) -> Value:
    receiver = next(iter(frame.names.values()), NONE)
    if isinstance(receiver, Instance) and frame.owner in receiver.mro:
        later_classes = receiver.mro[receiver.mro.index(frame.owner) + 1 :]
        return Instance(later_classes, receiver.attributes, receiver.term)
    return call("super", receiver if isinstance(receiver, Node) else NONE)
