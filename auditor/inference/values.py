"""Abstract values: as much as is known of an object without running anything."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import count
from pathlib import PurePosixPath
from typing import Literal, NamedTuple
from urllib.parse import ParseResult

from auditor.project.symbol import Symbol
from auditor.symbolic.terms import External, Ref
from auditor.syntax.nodes import FunctionDef
from auditor.syntax.tree import AnyConstant, Constant, Node

MAX_PARTS = 300  # of one value. The audited code chooses its values, and may make them huge.

tick = count().__next__  # orders the births of objects and the starts of uncertain code


@dataclass(frozen=True)
class Unknown:
    is_plain: bool = False  # a builtin or library value, which holds none of the project's objects


UNKNOWN = Unknown()
PLAIN = Unknown(is_plain=True)


@dataclass(frozen=True)
class Immutable:
    """An object of the standard library that is known in full."""

    value: Decimal | date | timedelta | PurePosixPath | ParseResult | re.Pattern[str] | re.Match[str]


IMMUTABLE_CLASSES = (Decimal, date, timedelta, PurePosixPath, ParseResult, re.Pattern, re.Match)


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
    factory: Value | None = None  # what makes the value for a missing key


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
    is_unwrapped: bool = False  # the function as it was written, without its decorators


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
    """A function of the test's, or a library's that is imitated."""

    respond: Callable[[Arguments], Value]


@dataclass(eq=False)
class Imitation:
    """A library's object whose methods are imitated."""

    methods: dict[str, Callable[[Arguments], Value]]  # empty once code that is not followed has had it
    part_of: Imitation | None = None


class Wrapped(NamedTuple):
    """A function under the project's own decorators."""

    outer: Closure  # what they made of it
    inner: Closure  # as it was written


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

    def binds(self, name: str) -> bool:
        """Whether a name is local to it, or to a function around it."""
        return name in self.names or name in self.imports or (self.outer is not None and self.outer.binds(name))


Key = AnyConstant | Ref | External  # A `Ref` is a module, class, function or member of an enumeration.
Code = Method | BuiltinMethod | Closure | Callback
Value = Key | Code | Unknown | Immutable | Items | Table | Instance | Double | Foreign | Imitation


def symbol_of(ref: Ref) -> Symbol:
    return Symbol(ref.path, ref.qualname)


def parts_of(value: Value) -> list[Value] | None:
    """A value and all that its containers hold. None if any of that is unknown, or there is too much."""
    parts = [value]
    for part in parts:
        if isinstance(part, (Items, Table)):
            inside = contents(part)
            if inside is None or len(parts) > MAX_PARTS:
                return None
            parts += inside
    return parts


def is_plain(value: Value) -> bool:
    """Whether a value is known to hold none of the project's objects or code."""
    parts = parts_of(value)
    return parts is not None and all(
        part is PLAIN or isinstance(part, (Constant, External, Immutable)) for part in parts
    )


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
    pending, seen = [value], set()
    for each in pending:
        if id(each) not in seen:
            seen.add(id(each))
            pending += _emptied(each)


def _emptied(value: Value) -> list[Value]:
    """Forget one object's state, and give the objects that it held."""
    inside: list[Value] = []
    if isinstance(value, Items) and value.members is not None:
        inside, value.members = value.members, value.members if value.kind == "tuple" else None
    elif isinstance(value, Table) and value.entries is not None:
        inside, value.entries = list(value.entries.values()), None
    elif isinstance(value, Instance):
        inside, value.fields, value.is_open = list(value.fields.values()), {}, True
    elif isinstance(value, (Method, BuiltinMethod)) and value.receiver:
        inside = [value.receiver]
    elif isinstance(value, Closure):
        value.is_followed = False
    elif isinstance(value, Imitation):
        inside, value.methods = [value.part_of] if value.part_of else [], {}
    return inside
