"""A check, with the test and row that make it."""

from collections.abc import Iterable
from typing import NamedTuple

from auditor.symbolic.normal_form import CaseTrace
from auditor.symbolic.terms import Runs, Term
from auditor.symbolic.trace import Check


class LocatedCheck(NamedTuple):
    test: str  # its id
    run: CaseTrace
    check: Check

    @property
    def claim(self) -> Term:
        return self.check.claim

    @property
    def is_bare_call(self) -> bool:
        """Whether it says only that a step doesn't raise."""
        return type(self.check.claim) is Runs


class CarriedCheck(NamedTuple):
    """A check of the base, and the one at head that is at least as strong."""

    old: LocatedCheck
    new: LocatedCheck


def checks_in(test: str, runs: Iterable[CaseTrace]) -> list[LocatedCheck]:
    return [LocatedCheck(test, run, check) for run in runs for check in run.checks]


def name_of(test_id: str) -> str:
    """A test's name, without its file or class."""
    return test_id.rpartition("::")[-1]
