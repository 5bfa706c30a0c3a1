"""Wrong values of the right type. Looking at a value runs none of its code, so an unbroken test sees no difference."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

MAX_DEPTH = 3


class Variant(NamedTuple):
    shape: str  # how the report writes it, with {} for the original expression
    source: str  # an expression in `v`; empty if it is the shape itself

    def apply(self, value: object, depth: int = 0) -> object:
        helpers = {
            "altered": lambda inner: _first_wrong(inner, variants_for(inner), depth + 1),
            "ruined": lambda inner: _first_wrong(inner, variants_for(inner)[::-1], depth + 1),
            "copy_with": _copy_with,
            "rest": _rest,
        }
        wrong = eval(self.source or self.shape.format("v"), {"v": value, "modules": sys.modules, **helpers})
        if type(wrong) is type(value):
            return wrong
        rebuild: Callable[[object], object] = getattr(type(value), "_make", type(value))  # `_make`: a named tuple
        return rebuild(wrong)


def _variants(*shapes: str | tuple[str, str]) -> list[Variant]:
    return [Variant(shape, "") if isinstance(shape, str) else Variant(*shape) for shape in shapes]


_EMPTIED = ("empty({})", "v[:0]")
_FRACTIONAL = _variants("{} * 2 + 1", "{} / 2")
_DAY = "modules['datetime'].timedelta(days=1)"
_DATED = _variants(("{} + one_day", f"v + {_DAY}"), ("{} - one_day", f"v - {_DAY}"))
_SET = _variants(("without_first({})", "v - {min(v, key=repr)}"), ("empty({})", "v - v"))
_FIELDS = _variants(
    ("with_wrong_fields({})", "copy_with(v, altered)"), ("with_empty_fields({})", "copy_with(v, ruined)")
)

# By the name of a class in the value's MRO, so that no module has to be imported. The smallest change comes first.
_BY_CLASS = {
    "bool": _variants("not {}"),
    "int": _variants("{} + 1", "{} // 2", "{} * 0"),
    "float": _FRACTIONAL,
    "complex": _FRACTIONAL,
    "Decimal": _FRACTIONAL,
    "Fraction": _FRACTIONAL,
    "str": _variants("{} + 'X'", "{}[::-1]", _EMPTIED),
    "bytes": _variants("{} + b'X'", "{}[::-1]", _EMPTIED),
    "bytearray": _variants("{} + b'X'", "{}[::-1]", _EMPTIED),
    "list": _variants("{}[:-1]", ("with_wrong_items({})", "[altered(each) for each in v]"), _EMPTIED),
    "tuple": _variants(
        ("with_wrong_items({})", "tuple(altered(each) for each in v)"),
        "{}[:-1]",
        ("with_empty_items({})", "tuple(map(ruined, v))"),
    ),
    "dict": _variants(
        ("with_wrong_values({})", "copy_with(v, altered)"),
        ("without_last({})", "copy_with(v, None)"),
        ("empty({})", "{}"),
    ),
    "set": _SET,
    "frozenset": _SET,
    "generator": _variants(("without_first({})", "rest(v)")),
    "date": _DATED,
    "timedelta": _DATED,
    "PurePath": _variants(("{}.with_name('X')", "v.parent / (v.name + 'X')")),
    "Enum": _variants(("another_member({})", "next(each for each in type(v) if each is not v)")),
}
_EMPTY_SEQUENCE = _variants(("with_one_more({})", "[None]"))
_ZERO = _variants("{} + 1", "{} - 1")
_LIBRARY = frozenset("builtins datetime decimal enum fractions pathlib pathlib._local".split())


def variants_for(value: object) -> Sequence[Variant]:
    kind = type(value)
    if kind is int:
        return _BY_CLASS["int"] if value else _ZERO
    if kind in (list, tuple) and not value:
        return _EMPTY_SEQUENCE
    if kind in (dict, set, frozenset) and not value:  # One more entry in a new cache or registry is harmless.
        return ()
    if kind in (str, bytes) and not value:
        return _BY_CLASS[kind.__name__][:1]
    found: Sequence[Variant] = ()
    for base in kind.__mro__:  # The last match wins, so that an IntEnum is an Enum.
        if base.__name__ in _BY_CLASS and base.__module__ in _LIBRARY and kind is not bool:
            found = _BY_CLASS[base.__name__]
        elif not found and ("__dataclass_fields__" in base.__dict__ or "__attrs_attrs__" in base.__dict__):
            found = _FIELDS
    return _BY_CLASS["bool"] if kind is bool else found


def make_wrong(value: object, variant: Variant, depth: int = 0) -> object:
    """`value` itself, if this variant can't make a different one."""
    try:
        wrong = variant.apply(value, depth)
        return value if variant not in _FIELDS and wrong == value else wrong
    except Exception:
        return value


def _first_wrong(value: object, variants: Sequence[Variant], depth: int) -> object:
    made = (make_wrong(value, each, depth) for each in variants if depth <= MAX_DEPTH)
    return next((wrong for wrong in made if wrong is not value), value)


def _copy_with(value: object, alter: Callable[[object], object] | None) -> object:
    """A dict or record with its contents altered; or without `alter`, a dict less its last entry."""
    from copy import copy

    twin = copy(value)
    if isinstance(twin, dict):
        if alter is None:
            del twin[list(twin)[-1]]
        else:
            twin.update({key: alter(item) for key, item in twin.items()})
        return twin
    assert alter
    names = [
        *getattr(value, "__dataclass_fields__", ()),
        *(each.name for each in getattr(value, "__attrs_attrs__", ())),
    ]
    changes = {name: wrong for name in names if (wrong := alter(getattr(value, name))) is not getattr(value, name)}
    for name, wrong in changes.items():
        object.__setattr__(twin, name, wrong)
    return twin if changes else value


def _rest(items: Generator[object, None, None]) -> Generator[object, None, None]:
    next(items, None)
    yield from items
