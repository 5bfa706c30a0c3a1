"""Fold operators and subscripts. Each function gives the plain, unfolded term if it can do no better."""

import operator
from collections.abc import Callable
from functools import lru_cache

from auditor.symbolic.logic import negate, truth
from auditor.symbolic.normalise import formatting
from auditor.symbolic.normalise.folding.containers import MAX_ITEMS, dict_of, list_of, set_of, spread
from auditor.symbolic.normalise.folding.values import evaluate, from_value, number, to_value
from auditor.symbolic.queries import items
from auditor.symbolic.terms import (
    CONTAINERS,
    AttributeTerm,
    BinaryTerm,
    CallTerm,
    CompareTerm,
    DictTerm,
    FStringTerm,
    ListTerm,
    SliceTerm,
    SubscriptTerm,
    Term,
    TupleTerm,
    UnaryTerm,
)
from auditor.syntax.tree import Bytes, Constant, Float, Imaginary, Int, Singleton, Str

# The audited code chooses the operands, so these limits keep each result small.
_MAX_TEXT = 100_000  # characters
_MAX_INT_BITS = 512
_MAX_EXPONENT = 128

_ARITHMETIC: dict[str, Callable[..., object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "|": operator.or_,
    "&": operator.and_,
    "<<": operator.lshift,
}
_COMPARISONS: dict[str, Callable[..., object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
}
_STRINGS = frozenset({Str, FStringTerm})
_CAPTURED_STREAMS: dict[Term, str] = {Int(0): "out", Int(1): "err"}  # in the result of pytest's `readouterr()`

# A loop may look in one long table many times.
_cached_set_of = lru_cache(maxsize=32)(set_of)


def binary(op: str, left: Term, right: Term) -> Term:
    return _fold_binary(op, left, right) or BinaryTerm(op, left, right)


def _fold_binary(op: str, left: Term, right: Term) -> Term | None:
    if op == "+":
        kinds = {type(left), type(right)}
        if (ListTerm in kinds) != (TupleTerm in kinds):
            return _concatenate(left, right, is_list=ListTerm in kinds)
        if not kinds.isdisjoint(_STRINGS):
            return formatting.text([left, right])
    if op == "|" and type(left) is DictTerm and type(right) is DictTerm:
        return dict_of(left.pairs + right.pairs)
    if op == "/" and type(right) is Str:
        match left:
            case BinaryTerm(op="/", left=path, right=Str(value=folder)):
                return BinaryTerm("/", path, Str(f"{folder}/{right.value}"))
    if op == "%" and type(left) is Str:
        return formatting.percent_format(left.value, right)
    if op in _ARITHMETIC and _has_small_result(op, left, right):
        return evaluate(_ARITHMETIC[op], left, right, ignores_order=True)
    return None


def _concatenate(left: Term, right: Term, is_list: bool) -> Term | None:
    members = spread(left) + spread(right)
    if len(members) > MAX_ITEMS:
        return None
    return list_of(members) if is_list else TupleTerm(members)


def _has_small_result(op: str, left: Term, right: Term) -> bool:
    if _is_huge(left) or _is_huge(right):
        return False
    if op in ("**", "<<"):
        return type(right) is Int and abs(right.value) <= _MAX_EXPONENT
    if op == "*" and (number(left) is None or number(right) is None):
        return _is_small_repetition(left, right) or _is_small_repetition(right, left)
    return not (op == "%" and type(left) is Bytes)  # A format may ask for any width.


def _is_huge(term: Term) -> bool:
    return type(term) is Int and term.value.bit_length() > _MAX_INT_BITS


def _is_small_repetition(sequence: Term, count: Term) -> bool:
    if type(count) is not Int:
        return False
    if type(sequence) is Str or type(sequence) is Bytes:
        return len(sequence.value) * count.value <= _MAX_TEXT
    if type(sequence) is ListTerm or type(sequence) is TupleTerm:
        return len(sequence.items) * count.value <= MAX_ITEMS
    return False


def compare(op: str, left: Term, right: Term) -> Term:
    if op in ("is", "is not"):
        return _compare_identity(op, left, right)
    if op in ("in", "not in") and type(left) not in CONTAINERS and (members := items(right)) is not None:
        if isinstance(left, Constant) and left in members:
            return Singleton(op == "in")
        if type(left) is Str and all(isinstance(member, Constant) for member in members):
            return Singleton(op == "not in")
        right = _cached_set_of(members)  # Neither the kind of container nor its order matters.
    return evaluate(_COMPARISONS[op], left, right, ignores_order=True) or CompareTerm(op, left, right)


def _compare_identity(op: str, left: Term, right: Term) -> Term:
    """Only `None`, `True`, `False` and `...` have an identity that the language fixes."""
    has_singleton = type(left) is Singleton or type(right) is Singleton
    if has_singleton and truth(left) is not None and truth(right) is not None:
        return Singleton((left == right) == (op == "is"))
    return CompareTerm(op, left, right)


def unary(op: str, value: Term) -> Term:
    if op == "not":
        return negate(value)
    if op == "-" and isinstance(value, (Int, Float, Imaginary)):
        return from_value(-value.value)
    return UnaryTerm(op, value)


def index(value: Term, key: Term) -> Term:
    """`value[key]`."""
    return _look_up(value, key) or SubscriptTerm(value, key)


def _look_up(value: Term, key: Term) -> Term | None:
    if type(value) is CallTerm:
        is_capture = type(value.function) is AttributeTerm and value.function.name == "readouterr"
        if is_capture and key in _CAPTURED_STREAMS:
            return AttributeTerm(value, _CAPTURED_STREAMS[key])
    elif type(value) is DictTerm:
        keys = items(value)
        if keys is not None and key in keys:
            return value.pairs[keys.index(key)].value
    elif isinstance(value, (ListTerm, TupleTerm, Str, Bytes)):
        try:
            return _pick(value, _position(key))
        except (ValueError, TypeError, IndexError):
            return None
    return None


def _position(key: Term) -> int | slice:
    """Raises ValueError unless the key is a literal integer or slice."""
    if type(key) is SliceTerm:
        return slice(*(bound and to_value(bound) for bound in (key.lower, key.upper, key.step)))
    position = to_value(key)
    if not isinstance(position, int):
        raise ValueError("not a position")
    return position


def _pick(sequence: ListTerm | TupleTerm | Str | Bytes, position: int | slice) -> Term | None:
    if isinstance(sequence, (Str, Bytes)):
        return from_value(sequence.value[position])
    if items(sequence) is None:
        return None
    if isinstance(position, slice):
        return type(sequence)(sequence.items[position])
    return sequence.items[position]
