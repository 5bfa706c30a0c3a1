"""What syntax trees and symbolic terms have in common: a base class, the literals, and generic traversal."""

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple


class Node(Struct, frozen=True, array_like=True, gc=False, cache_hash=True, tag_field="_"):
    """An immutable tree that compares and hashes by value. A field holds a node, a tuple of nodes or a plain value.

    Fingerprints are digests of each node's tag and fields, in order, and people have signed them. So don't change a
    tag or a list of fields without overriding `canonical` to give what it gave before.
    """

    def canonical(self) -> tuple[object, ...]:
        return (self.__struct_config__.tag, *map(canonical, astuple(self)))


Tree = Node | tuple[object, ...]  # a node, or a tuple that holds nodes at any depth
SCALARS = frozenset({str, bytes, int, float, complex, bool, type(None), type(...)})

SomeNode = TypeVar("SomeNode", bound=Node)


class Constant(Node, frozen=True):
    """A literal. Literals mean the same everywhere, so they are both syntax and terms."""


class Str(Constant, frozen=True, tag="str"):
    value: str


class Bytes(Constant, frozen=True, tag="bytes"):
    value: bytes


class Int(Constant, frozen=True, tag="int"):
    value: int


class Float(Constant, frozen=True, tag="float"):
    value: float


class Imaginary(Constant, frozen=True, tag="imaginary"):
    value: complex

    def canonical(self) -> tuple[object, ...]:
        return ("float", self.value)


class Singleton(Constant, frozen=True, tag="const"):
    value: object  # None, True, False or ...


AnyConstant = Str | Bytes | Int | Float | Imaginary | Singleton

NONE = Singleton(None)
TRUE = Singleton(True)
FALSE = Singleton(False)


def canonical(value: object) -> object:
    """A value with each node in it replaced by a plain tuple of its tag and fields."""
    if type(value) in SCALARS:
        return value
    if type(value) is tuple:
        return tuple([canonical(item) for item in value])
    if isinstance(value, Node):
        return value.canonical()
    if type(value) is list:
        return [canonical(item) for item in value]
    return value


def sort_key(value: object) -> str:
    """An order on trees that is the same in every run and release."""
    return repr(canonical(value))


def fields(node: Node) -> tuple[object, ...]:
    """A node's field values, for code that treats every kind of node alike."""
    return astuple(node)


def children(tree: Tree) -> list[Node]:
    """The nodes directly inside a node or tuple, in order."""
    found: list[Node] = []
    for part in tree if isinstance(tree, tuple) else astuple(tree):
        if type(part) is tuple:
            found += children(part)
        elif isinstance(part, Node):
            found.append(part)
    return found


def map_children(node: SomeNode, change: Callable[[Node], Node]) -> SomeNode:
    """A copy of a node with `change` applied to each node directly inside it."""
    return type(node)(*_changed(astuple(node), change))


def _changed(parts: tuple[object, ...], change: Callable[[Node], Node]) -> list[object]:
    changed = list(parts)
    for position, part in enumerate(parts):
        if type(part) is tuple:
            changed[position] = tuple(_changed(part, change)) if part else ()
        elif type(part) not in SCALARS and isinstance(part, Node):
            changed[position] = change(part)
    return changed
