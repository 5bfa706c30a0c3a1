"""Limits on the work of following one test, since the audited code decides how much there is."""

from collections.abc import Callable

from auditor.symbolic.condensing import size_of
from auditor.symbolic.interpreter.values import Cell, Value
from auditor.symbolic.terms import External, PluginFixture, Ref, Term, Variable
from auditor.syntax.tree import Float, Int, Node, Singleton

MAX_WORK = 150_000  # statements and calls for one test, over all of its rows
MAX_WORK_IN_A_ROW = 40_000
_BYTES_PER_UNIT = 2_000
_MAX_TERM_BYTES = 1 << 20
_WEIGHTLESS = frozenset({Ref, External, PluginFixture, Variable, Int, Float, Singleton})


class TooComplex(Exception):
    """Following a test would take more work than it is allowed."""


class WorkBudget:
    def __init__(self) -> None:
        self._spent = 0
        self._limit = MAX_WORK_IN_A_ROW

    def start_row(self) -> None:
        self._limit = min(self._spent + MAX_WORK_IN_A_ROW, MAX_WORK)

    def spend(self, units: int = 1) -> None:
        self._spent += units
        if self._spent > self._limit:
            raise TooComplex

    def charge_for(self, value: Value) -> None:
        """Charge for a value's size when it is named, since `x = f(x, x)` doubles it at no other cost."""
        term = value.term if type(value) is Cell else value
        if type(term) in _WEIGHTLESS or not isinstance(term, Node):
            return
        size = _size(term)
        if size > _MAX_TERM_BYTES:
            raise TooComplex
        self.spend(size // _BYTES_PER_UNIT)


def size_limiter() -> Callable[[Term], None]:
    """A function to call on each item of a list as it is made. It raises once they are too big together.

    The items may share a large part, which measuring the finished list would walk again and again.
    """
    total = 0

    def add(item: Term) -> None:
        nonlocal total
        total += _size(item)
        if total > _MAX_TERM_BYTES:
            raise TooComplex

    return add


def _size(term: Term) -> int:
    try:
        return size_of(term)
    except ValueError as error:  # nested too deeply
        raise TooComplex from error
