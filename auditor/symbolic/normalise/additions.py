"""A test class without what only one side of a patch has and no old code can notice.

A fake often gains a method, a log of its calls or a switch for a new test. The old tests use none of them.
"""

from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from auditor.models.containers import GROWING
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder
from auditor.symbolic.normalise.fakes import SELF, is_plain, members_of, rewritten, undecorated, unpacked
from auditor.symbolic.normalise.outside_uses import OutsideUses
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Block,
    BoolOp,
    Call,
    ClassDef,
    DictDisplay,
    Display,
    Expr,
    ExprStatement,
    FunctionDef,
    Name,
    Subscript,
    TupleDisplay,
)
from auditor.syntax.queries import body_of, walk
from auditor.syntax.tree import Constant, Node
from auditor.syntax.words import words_in

_PLAIN_BASES = frozenset({"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"})
_CONTAINER_TYPES = frozenset({"list", "tuple", "set", "dict"})


class Versions(NamedTuple):
    to_call: ClassDef
    to_sum_up: ClassDef  # also without new optional parameters, which a test that calls the method may pass


def without_additions(
    symbol: Symbol, cls: ClassDef, project: Project, other_side: Project, used: OutsideUses
) -> Versions:
    """A name that production code or a base class uses is never left out, and a library's base may use any."""
    others = [each.node for each in other_side.definitions(symbol) if type(each.node) is ClassDef]
    if len(others) != 1 or cls in others:
        return Versions(cls, cls)
    (other,) = others
    if is_plain(cls) or is_plain(other):
        cls, other = undecorated(cls), undecorated(other)
    if cls.decorators or not _PLAIN_BASES.issuperset(project.external_bases(symbol)):
        return Versions(cls, cls)
    inherited = words_in(tuple(each.node for base in project.ancestors(symbol) for each in project.definitions(base)))

    def is_private_to_tests(name: str) -> bool:
        return (name == "__repr__" or not is_dunder(name)) and name not in inherited and name not in used

    cls, other = unpacked(cls), unpacked(other)
    added = {name for name in members_of(cls) - members_of(other) if is_private_to_tests(name)}
    to_call = _without_members(_without_new_parameters(cls, other, lambda name: name == "__init__"), added)
    return Versions(to_call, _without_new_parameters(to_call, other, is_private_to_tests))


def _without_members(cls: ClassDef, added: Set[str]) -> ClassDef:
    """Drop the added methods, unless the others call one. Then drop each added attribute that is unread or constant."""
    added_methods = {each.name for each in cls.body if type(each) is FunctionDef and each.name in added}
    body = tuple(each for each in cls.body if not (type(each) is FunctionDef and each.name in added))
    if not added_methods.isdisjoint(_attributes_in(body)):
        return cls
    for name in sorted(added):
        attribute = Attribute(SELF, name)
        unwritten = rewritten(body, partial(_without_write, attribute))
        if name not in _attributes_in(unwritten):
            body = unwritten
        elif value := _constant_value(attribute, body):
            body = _substituted(unwritten, {attribute: value})
    return replace(cls, body=body)


def _without_new_parameters(cls: ClassDef, other: ClassDef, is_wanted: Callable[[str], bool]) -> ClassDef:
    """Drop, from the methods whose names are wanted, the optional parameters that `other` lacks."""
    other_methods = {each.name: each for each in other.body if type(each) is FunctionDef}
    body = []
    for statement in cls.body:
        if type(statement) is FunctionDef and statement.name in other_methods and is_wanted(statement.name):
            statement = _with_defaults_filled_in(statement, other_methods[statement.name])
        body.append(statement)
    return replace(cls, body=tuple(body))


def _with_defaults_filled_in(method: FunctionDef, other: FunctionDef) -> FunctionDef:
    """A method as it runs for callers of `other`, which know nothing of its last, optional parameters."""
    known = {parameter.name for parameter in other.parameters}
    defaults: dict[Node, Expr] = {}
    kept = list(method.parameters)
    for parameter in reversed(method.parameters):
        if parameter.name in known or parameter.default is None:
            break
        defaults[Name(parameter.name)] = parameter.default
        kept.pop()
    body = body_of(method)
    if not defaults or _assigns_to(body, defaults.keys()):
        return method
    return replace(method, parameters=tuple(kept), body=_substituted(body, defaults))


def _attributes_in(body: Block) -> set[str]:
    return {node.name for node in walk(body) if type(node) is Attribute}


def _assigns_to(body: Block, targets: Set[Node]) -> bool:
    return any(type(node) is Assign and not targets.isdisjoint(node.targets) for node in walk(body))


def _substituted(body: Block, values: Mapping[Node, Expr]) -> Block:
    """Replace some names and attributes by values."""
    return rewritten(body, lambda node: values.get(node, node))


def _without_write(attribute: Attribute, node: Node) -> Node:
    """A statement that writes an attribute, as one that only works out what it would write."""
    operands = _written_to(attribute, node)
    if operands is None:
        return node
    return ExprStatement(TupleDisplay(operands))


def _written_to(attribute: Attribute, node: Node) -> tuple[Expr, ...] | None:
    """What a statement puts in an attribute, or None if it doesn't write there."""
    match node:
        case Assign(targets=(target,), value=value) | AugAssign(target=target, value=value) if target == attribute:
            return (value,)
        case Assign(targets=(Subscript(value=target, index=key),), value=value) if target == attribute:
            return (key, value)
        case ExprStatement(value=Call(function=Attribute(value=target, name=method), args=args, keywords=())):
            if target == attribute and method in GROWING:
                return args
    return None


def _constant_value(attribute: Attribute, body: Block) -> Expr | None:
    """The value of an attribute that is written once, by `__init__`, if that is a literal or empty."""
    writes = [node for node in walk(body) if _written_to(attribute, node) is not None]
    inits = [each for each in body if type(each) is FunctionDef and each.name == "__init__"]
    match writes:
        case [Assign(value=value) as write] if any(write in body_of(init) for init in inits):
            if all(map(_may_be_in_constant, walk(value))):
                return value
    return None


def _may_be_in_constant(node: Node) -> bool:
    """Whether a node may be part of a value such as `False`, `[]` or `list(None or [])`."""
    if isinstance(node, Display):
        return not node.items
    if type(node) is DictDisplay:
        return not node.pairs
    if type(node) is Name:
        return node.id in _CONTAINER_TYPES
    return isinstance(node, (Constant, BoolOp, Call))
