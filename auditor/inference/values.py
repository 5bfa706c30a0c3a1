"""Abstract values: as much as is known of an object without running anything."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

from auditor.project.symbol import Symbol
from auditor.symbolic.terms import External, Ref
from auditor.syntax.nodes import FunctionDef
from auditor.syntax.tree import AnyConstant, Constant, Node

tick = count().__next__  # orders the births of objects and the starts of uncertain code


@dataclass(frozen=True)
class Unknown:
    is_plain: bool = False  # a builtin or library value, which holds none of the project's objects


UNKNOWN = Unknown()
PLAIN = Unknown(is_plain=True)


@dataclass(eq=False)
class Mutable:
    born: int = field(default_factory=tick, kw_only=True)


@dataclass(eq=False)
class Items(Mutable):
    kind: Literal["list", "tuple", "set"]
    members: list[Value] | None  # None once they aren't known


@dataclass(eq=False)
class Table(Mutable):
    entries: dict[Key, Value] | None


@dataclass(eq=False)
class Instance(Mutable):
    """An object of one of the project's classes."""

    cls: Symbol
    fields: dict[str, Value] = field(default_factory=dict)
    is_open: bool = False  # code that was not followed may have set any field


@dataclass(eq=False)
class Double(Mutable):
    """A mock, or an object of a class that the test defines."""

    fields: dict[str, Value] = field(default_factory=dict)
    is_mock: bool = True


@dataclass(eq=False)
class Foreign:
    """An object of a library's class, such as an exception. Its attributes may be the project's objects."""

    cls: str


@dataclass(eq=False)
class Method:
    function: Symbol
    receiver: Value | None


@dataclass(eq=False)
class BuiltinMethod:
    receiver: AnyConstant | Items | Table
    name: str


@dataclass(eq=False)
class Closure:
    """A nested function or a lambda."""

    node: FunctionDef
    frame: Frame
    is_followed: bool = False  # whether every call of it was seen


@dataclass(eq=False)
class Callback:
    """A function of the test's."""

    respond: Callable[[list[Value]], Value]


class Arguments(NamedTuple):
    positional: list[Value]
    keywords: dict[str, Value]
    are_partial: bool = False  # there may be more, from `*args` or `**kwargs`

    @classmethod
    def of(cls, *positional: Value) -> Arguments:
        return cls(list(positional), {})

    @property
    def every(self) -> list[Value]:
        return [*self.positional, *self.keywords.values()]


ANY_ARGUMENTS = Arguments([], {}, are_partial=True)


@dataclass(eq=False)
class Frame:
    """One call of a function."""

    symbol: Symbol  # the function, or the variable whose value is being worked out
    names: dict[str, Value] = field(default_factory=dict)
    outer: Frame | None = None
    receiver: Value = UNKNOWN
    imports: dict[str, str] = field(default_factory=dict)  # the dotted name that each local import stands for
    shared: set[str] = field(default_factory=set)  # declared `global` or `nonlocal`
    results: list[Value] = field(default_factory=list)
    yielded: Items | None = None
    is_sure: bool = True  # every condition on the way here, within this function, was decided
    may_have_returned: bool = False
    may_have_left_loop: bool = False
    handling: Value = UNKNOWN  # the exception that a bare `raise` passes on


Key = AnyConstant | Ref | External  # A `Ref` is a module, class, function or member of an enumeration.
Value = Key | Unknown | Items | Table | Instance | Double | Foreign | Method | BuiltinMethod | Closure | Callback


def symbol_of(ref: Ref) -> Symbol:
    return Symbol(ref.path, ref.qualname)


def is_plain(value: Value, depth: int = 3) -> bool:
    """Whether a value is known to hold none of the project's objects or code."""
    if isinstance(value, (Items, Table)):
        inside = contents(value)
        return inside is not None and depth > 0 and all(is_plain(each, depth - 1) for each in inside)
    return value is PLAIN or isinstance(value, (Constant, External))


def derived_from(values: Iterable[Value]) -> Unknown:
    """What a builtin operation gives, where its exact result isn't known."""
    return PLAIN if all(map(is_plain, values)) else UNKNOWN


def contents(container: Items | Table) -> list[Value] | None:
    if isinstance(container, Items):
        return container.members
    return None if container.entries is None else list(container.entries.values())


def join(first: Value, second: Value) -> Value:
    """A value that stands for either."""
    if first is second or (isinstance(first, Node) and first == second):
        return first
    either = derived_from((first, second))
    for each in (first, second):
        if isinstance(each, (Items, Table, Closure)):  # It may now be changed or called under a name that isn't known.
            forget(each)
    return either


def forget(value: Value) -> None:
    """Give up what is known of an object's state, because code that is not followed has it."""
    inside: list[Value] = []
    if isinstance(value, Items) and value.members is not None and value.kind != "tuple":
        inside, value.members = value.members, None
    elif isinstance(value, Items):
        inside = value.members or []
    elif isinstance(value, Table) and value.entries is not None:
        inside, value.entries = list(value.entries.values()), None
    elif isinstance(value, Instance):
        inside, value.fields, value.is_open = list(value.fields.values()), {}, True
    elif isinstance(value, (Method, BuiltinMethod)) and value.receiver:
        inside = [value.receiver]
    elif isinstance(value, Closure):
        value.is_followed = False
    for each in inside:
        forget(each)
