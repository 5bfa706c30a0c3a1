"""What follows from a comparison: a looser bound, a wider tolerance, or that something is or isn't empty."""

from auditor.survival.implied_values import fits_pattern
from auditor.symbolic.normalise.folding import number
from auditor.symbolic.queries import items, library_call
from auditor.symbolic.terms import Approx, CallTerm, CompareTerm, Term, UnaryTerm, call
from auditor.syntax.tree import Int, fields

_WIDER = {"is": ("==",), "==": ("<=", ">="), "<": ("<=", "!="), ">": (">=", "!="), "!=": ("is not",)}
_ABOVE = (">", ">=")
_BELOW = ("<", "<=")


def implies_bound(strong: Term, weak: Term) -> bool:
    if type(strong) is not CompareTerm:
        return False
    subject, bound = strong.left, number(strong.right)
    is_positive = bound is not None and bound > 0
    if weak == subject:  # `x > 0` implies `x`
        return (strong.op in _ABOVE and is_positive) or (strong.op == ">" and bound == 0)
    if type(subject) is CallTerm and library_call(subject) == "len" and subject.args == (weak,):
        return strong.op in ("==", ">=") and is_positive
    if type(weak) is UnaryTerm and weak.op == "not":
        return strong == CompareTerm("==", call("len", weak.operand), Int(0))
    return type(weak) is CompareTerm and weak.left == subject and _is_tighter(strong, weak)


def _is_tighter(strong: CompareTerm, weak: CompareTerm) -> bool:
    """Of two comparisons of one subject."""
    if strong.right == weak.right:
        return weak.op == strong.op or weak.op in _WIDER.get(strong.op, ())
    if strong.op == weak.op == "==":
        return fits_pattern(strong.right, weak.right)
    if strong.op == weak.op == "in":
        options = items(strong.right)
        return options is not None and set(options) <= set(items(weak.right) or ())
    tight, loose = number(strong.right), number(weak.right)
    if tight is None or loose is None:
        return False
    if strong.op in _ABOVE and weak.op in _ABOVE:
        return tight > loose
    return strong.op in _BELOW and weak.op in _BELOW and tight < loose


def implies_approx(strong: Term, weak: Approx) -> bool:
    if type(strong) is CompareTerm and strong.op == "==" and strong.left == weak.subject:
        return strong.right == weak.expected or _is_within_tolerance(strong.right, weak)
    if type(strong) is not Approx or strong.subject != weak.subject:
        return False
    if fields(strong.expected) != fields(weak.expected):  # so that 1 is as good as 1.0, and a list as a tuple
        return False
    if strong.is_default and weak.is_default:  # each library's idea of "equal but for rounding"
        return True
    tight, loose = _margin(strong), _margin(weak)
    if tight is not None and loose is not None:
        return tight <= loose
    return _is_at_most(strong.relative, weak.relative) and _is_at_most(strong.absolute, weak.absolute)


def _is_within_tolerance(term: Term, claim: Approx) -> bool:
    value, expected = number(term), number(claim.expected)
    return value is not None and expected is not None and abs(value - expected) <= (_margin(claim) or 0)


def _is_at_most(tolerance: Term, other: Term) -> bool:
    value = number(tolerance)
    return tolerance == other or (value is not None and value <= (number(other) or 0))


def _margin(claim: Approx) -> float | None:
    """How far from the expected value the subject may be, if that is known."""
    expected, relative, absolute = number(claim.expected), number(claim.relative), number(claim.absolute)
    if relative is None or absolute is None or (expected is None and relative):
        return None
    return max(relative * abs(expected or 0), absolute)
