"""Small questions about syntax nodes."""

from collections.abc import Callable, Iterator

from msgspec.structs import astuple

from auditor.syntax.nodes import (
    Attribute,
    Block,
    BoolOp,
    Call,
    Compare,
    Expr,
    FunctionDef,
    ListDisplay,
    Name,
    PackedBody,
    Starred,
    TupleDisplay,
    UnaryOp,
)
from auditor.syntax.tree import FALSE, SCALARS, TRUE, Node, Tree


def body_of(function: FunctionDef) -> Block:
    """A function's statements. A packed body is decoded anew on each call."""
    if isinstance(function.body, PackedBody):
        return function.body.unpack()
    return function.body


def walk(root: Tree) -> Iterator[Node]:
    """Every node in a tree, parents first and otherwise in no set order. Packed bodies are left out."""
    stack = [root]
    while stack:
        item = stack.pop()
        if isinstance(item, tuple):
            parts = item
        elif type(item) is PackedBody:
            continue
        else:
            yield item
            parts = astuple(item)
        for part in parts:
            if type(part) not in SCALARS and isinstance(part, (Node, tuple)):
                stack.append(part)


def dotted(node: Node) -> tuple[str, ...] | None:
    """("a", "b", "c") for `a.b.c`, and None for anything but a chain of names."""
    attributes = []
    while type(node) is Attribute:
        attributes.append(node.name)
        node = node.value
    if type(node) is Name:
        return (node.id, *reversed(attributes))
    return None


def final_name(node: Node) -> str:
    """ "c" for `a.b.c`, `f().c` or `c`, and "" for anything else."""
    if type(node) is Name:
        return node.id
    if type(node) is Attribute:
        return node.name
    return ""


def bound_names(target: Expr) -> Iterator[str]:
    """The plain names that assigning to `target` binds."""
    if isinstance(target, Name):
        yield target.id
    elif isinstance(target, Starred):
        yield from bound_names(target.value)
    elif isinstance(target, (TupleDisplay, ListDisplay)):
        for item in target.items:
            yield from bound_names(item)


def keyword(call: Call, name: str, position: int | None = None) -> Expr | None:
    """A call's argument, given by name or at `position`."""
    for given in call.keywords:
        if given.name == name:
            return given.value
    if position is not None and position < len(call.args):
        return call.args[position]
    return None


def is_boolean(value: Node | None, gives_bool: Callable[[Call], bool]) -> bool:
    """Whether an expression is plainly True or False, given which calls are."""
    match value:
        case Compare() | UnaryOp(op="not"):
            return True
        case BoolOp():
            return all(is_boolean(each, gives_bool) for each in value.values)
        case Call():
            return gives_bool(value)
    return value in (TRUE, FALSE)
