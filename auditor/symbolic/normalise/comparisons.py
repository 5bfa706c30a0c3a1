"""One spelling for a comparison, exact or approximate: its subject on the left, and what is expected on the right."""

from itertools import islice
from typing import NamedTuple

from auditor.symbolic.condensing import expand
from auditor.symbolic.normalise.folding import dict_of
from auditor.symbolic.queries import argument, callee_name, items, library_call, subterms
from auditor.symbolic.terms import (
    ANY,
    CONTAINERS,
    Approx,
    AttributeTerm,
    BinaryTerm,
    CallTerm,
    CompareTerm,
    DictTerm,
    External,
    ListTerm,
    PairTerm,
    Ref,
    Term,
    TupleTerm,
)
from auditor.syntax.tree import NONE, TRUE, Constant, Float, Int, Str, sort_key

ZERO = Int(0)

_MAX_WEIGHED = 200  # nodes
_MAX_FLOAT_BITS = 1000  # A bigger integer may not fit in a float.
_MIRRORED = {"==": "==", "!=": "!=", "is": "is", "is not": "is not", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_AS_IDENTITY = {"==": "is", "!=": "is not"}
_EMPTY_TEXT = Str("")


class _Tolerances(NamedTuple):
    """What a function calls its two tolerances, and their defaults."""

    relative_name: str
    relative: float
    absolute_name: str
    absolute: float


_CLOSENESS_TESTS = {
    "math.isclose": _Tolerances("rel_tol", 1e-9, "abs_tol", 0.0),
    "numpy.isclose": _Tolerances("rtol", 1e-5, "atol", 1e-8),
    "numpy.allclose": _Tolerances("rtol", 1e-5, "atol", 1e-8),
}


class _Weight(NamedTuple):
    """How likely one side of a comparison is to be its subject. Earlier fields count for more."""

    is_computed: bool = False  # not a constant or a new object
    uses_production_code: bool = False
    has_call: bool = False
    size: int = 0


def comparison(op: str, left: Term, right: Term) -> Term:
    """The claim that a comparison makes, or TRUE if it always holds."""
    if op in _MIRRORED and _subject_is_on_right(left, right):
        op, left, right = _MIRRORED[op], right, left
    if _always_holds(op, left, right):
        return TRUE
    if op == "==" and (claim := _pytest_approx(left, right)):
        return claim
    if op in _AS_IDENTITY:
        return _equality(op, left, right)
    match op, left, right:
        case "<" | "<=", CallTerm(function=External(name="abs"), args=(BinaryTerm(op="-") as gap,), keywords=()), _:
            return approx(gap.left, gap.right, ZERO, right)
        case "in" | "not in", _, CallTerm(function=AttributeTerm(value=mapping, name="keys"), args=(), keywords=()):
            return CompareTerm(op, left, expand(mapping))
        case ">", CallTerm(function=External(name="len")) | AttributeTerm(name="call_count"), Int(value=bound):
            return CompareTerm(">=", left, Int(bound + 1))
    return CompareTerm(op, left, right)


def _always_holds(op: str, left: Term, right: Term) -> bool:
    if op == "==":
        return ANY in (left, right)
    if op == ">=":
        return right == ZERO and library_call(left) in ("len", "abs")
    return op == "in" and left == _EMPTY_TEXT


def _equality(op: str, subject: Term, expected: Term) -> Term:
    if expected == NONE or library_call(subject) == "type":
        return CompareTerm(_AS_IDENTITY[op], subject, expected)
    if type(expected) is Float and expected.value.is_integer():
        return CompareTerm(op, subject, Int(int(expected.value)))
    if op == "==":
        return CompareTerm(op, subject, _with_sorted_keys(expected))
    return CompareTerm(op, subject, expected)


def _with_sorted_keys(term: Term) -> Term:
    """Equality ignores the order of a dict's keys."""
    if type(term) is DictTerm and items(term) is not None:
        pairs = [PairTerm(pair.key, _with_sorted_keys(pair.value)) for pair in term.pairs]
        return dict_of(sorted(pairs, key=lambda pair: sort_key(pair.key)))
    if type(term) is ListTerm or type(term) is TupleTerm:
        return type(term)(tuple(map(_with_sorted_keys, term.items)))
    return term


def approx(subject: Term, expected: Term, relative: Term, absolute: Term, is_default: bool = False) -> Approx:
    """The claim that two values are within a tolerance of each other, whichever of them is given first."""
    if _weight(expected) > _weight(subject):
        subject, expected = expected, subject
    return Approx(subject, expected, _as_float(relative), _as_float(absolute), is_default)


def as_approx(term: CallTerm) -> Approx | None:
    """The claim that a call such as `math.isclose(a, b)` is true."""
    tolerances = _CLOSENESS_TESTS.get(library_call(term))
    if tolerances is None or len(term.args) < 2:
        return None
    subject, expected, *_ = term.args
    relative = argument(term, tolerances.relative_name, 2)
    absolute = argument(term, tolerances.absolute_name, 3)
    is_default = relative is None and absolute is None
    relative = relative or Float(tolerances.relative)
    absolute = absolute or Float(tolerances.absolute)
    return approx(subject, expected, relative, absolute, is_default)


def _pytest_approx(subject: Term, other: Term) -> Approx | None:
    if type(other) is not CallTerm or library_call(other) != "pytest.approx":
        return None
    expected = argument(other, "expected", 0)
    if expected is None:
        return None
    relative, absolute = argument(other, "rel", 1), argument(other, "abs", 2)
    is_default = relative is None and absolute is None
    if relative is None:  # Given only `abs`, pytest uses no relative tolerance.
        relative = Float(1e-6) if absolute is None else ZERO
    return approx(subject, expected, relative, absolute or Float(1e-12), is_default)


def _as_float(term: Term) -> Term:
    if type(term) is Int and term.value.bit_length() < _MAX_FLOAT_BITS:
        return Float(float(term.value))
    return term


def _subject_is_on_right(left: Term, right: Term) -> bool:
    """The subject is the side that does more with production code."""
    if isinstance(right, Constant):
        return False
    if isinstance(left, Constant):
        return True
    left_weight, right_weight = _weight(left), _weight(right)
    if left_weight == right_weight:
        return sort_key(left) > sort_key(right)
    return left_weight < right_weight


def _weight(term: Term) -> _Weight:
    if type(term) in CONTAINERS or term == NONE or library_call(term) == "pytest.approx":
        return _Weight()
    is_given = isinstance(term, (Ref, External, Constant)) or _is_construction(term)
    kinds = [type(node) for node in islice(subterms(term), _MAX_WEIGHED)]
    return _Weight(not is_given, Ref in kinds, CallTerm in kinds, len(kinds))


def _is_construction(term: Term) -> bool:
    return type(term) is CallTerm and type(term.function) in (Ref, External) and callee_name(term)[:1].isupper()
