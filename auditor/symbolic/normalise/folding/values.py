"""Turn literal terms into Python values and back, so that Python itself can evaluate them."""

from collections.abc import Callable

from auditor.symbolic.normalise.folding.containers import set_of
from auditor.symbolic.terms import CONTAINERS, DictTerm, ListTerm, PairTerm, SetTerm, Term, TupleTerm
from auditor.syntax.tree import Bytes, Constant, Float, Imaginary, Int, Singleton, Str

_MAY_BE_LITERAL = frozenset({Str, Bytes, Int, Float, Imaginary, Singleton, *CONTAINERS})


def number(term: Term) -> float | None:
    """The value of a real number."""
    if type(term) is Int or type(term) is Float:
        return term.value
    return None


def to_value(term: Term | None) -> object:
    """The Python value of a literal term. Raises ValueError for any other, and TypeError for an unhashable key."""
    if isinstance(term, Constant):
        return term.value
    if type(term) is ListTerm:
        return [to_value(item) for item in term.items]
    if type(term) is TupleTerm:
        return tuple(map(to_value, term.items))
    if type(term) is SetTerm:
        return {to_value(item) for item in term.items}
    if type(term) is DictTerm:
        return {to_value(pair.key): to_value(pair.value) for pair in term.pairs}
    raise ValueError("not a literal")


def from_value(value: object) -> Term:
    """The literal term for a Python value. Raises ValueError if there is none."""
    if type(value) is str:
        return Str(value)
    if type(value) is int:
        return Int(value)
    if value is None or value is ... or type(value) is bool:
        return Singleton(value)
    if type(value) is float:
        return Float(value)
    if type(value) is bytes:
        return Bytes(value)
    if type(value) is complex:
        return Imaginary(value)
    if type(value) is list:
        return ListTerm(tuple(map(from_value, value)))
    if type(value) is tuple:
        return TupleTerm(tuple(map(from_value, value)))
    if type(value) is set:
        return set_of(map(from_value, value))
    if type(value) is dict:
        return DictTerm(tuple(PairTerm(from_value(key), from_value(item)) for key, item in value.items()))
    raise ValueError("not a literal")


def evaluate(function: Callable[..., object], *args: Term, ignores_order: bool = False) -> Term | None:
    """The result of a pure function, or None if an argument isn't a literal or the function raises.

    A set's order differs from run to run, so only a function that `ignores_order` is given one.
    """
    for each in args:
        if type(each) not in _MAY_BE_LITERAL or (type(each) is SetTerm and not ignores_order):
            return None
    try:
        return from_value(function(*map(to_value, args)))
    except (ValueError, TypeError, ArithmeticError, LookupError, AttributeError):
        return None
