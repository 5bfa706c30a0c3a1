"""Generic traversal that comparing two versions of a tree needs."""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from auditor.syntax.nodes import FunctionDef, PackedBody
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node, Tree, fields


def is_tree(part: object) -> TypeGuard[Tree]:
    return isinstance(part, (Node, tuple))


def parts_of(tree: Tree) -> tuple[object, ...]:
    """A node's fields, or a tuple's items."""
    return tree if isinstance(tree, tuple) else fields(tree)


def have_same_shape(first: Tree, second: Tree) -> bool:
    """Whether two trees are nodes of one kind, or tuples of one length, so that their parts correspond."""
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second)
    return type(first) is type(second)


def common_length(old: Sequence[object], new: Sequence[object]) -> int:
    """How many items two sequences have in common at their start."""
    for position, (first, second) in enumerate(zip(old, new, strict=False)):
        if first != second:
            return position
    return min(len(old), len(new))


def walk_with_bodies(tree: Tree) -> Iterator[Node]:
    """Every node in some syntax, packed function bodies included."""
    for node in walk(tree):
        yield node
        if type(node) is FunctionDef and type(node.body) is PackedBody:
            yield from walk(node.body.unpack())
