"""Why a test can't reject anything."""

from collections.abc import Set
from typing import Literal, NamedTuple

from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.trace import CANNOT_REJECT, Guard


class CannotFail(NamedTuple):
    kind: Literal["skipped", "vacuous"]
    reason: str


UNREADABLE = CannotFail("skipped", "one of its conftests can't be read, so it may not run")
_NO_CHECK = CannotFail("vacuous", "it has no check that can fail")
_BY_GUARD = {
    Guard("skip"): CannotFail("skipped", "it is skipped"),
    Guard("empty"): CannotFail("skipped", "it has no rows to run on"),
    Guard("xfail"): CannotFail("skipped", "it is expected to fail"),
}


def why_form_cannot_fail(form: NormalForm) -> CannotFail | None:
    checks = [check for run in form.runs for check in run.checks]
    if any(CANNOT_REJECT.isdisjoint(check.guards) for check in checks):
        return None
    guards = {guard for check in checks for guard in check.guards} or form.runs[0].trace.guards
    return why_disabled(guards) or _NO_CHECK


def why_disabled(guards: Set[Guard]) -> CannotFail | None:
    return next((reason for guard, reason in _BY_GUARD.items() if guard in guards), None)
