"""Tests that check only that their calls don't raise."""

from collections.abc import Sequence

from auditor.models.frameworks import CAPTURING
from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.diagnosis import diagnose
from auditor.survival.located_check import LocatedCheck
from auditor.survival.reasons import Doubt, Reason
from auditor.survival.similarity import most_like
from auditor.survival.successors import Outcome
from auditor.symbolic.queries import root, subterms
from auditor.symbolic.terms import AwaitTerm, CallTerm, Entered, PluginFixture, Ref, Runs, Term, Variable

_NOT_UNDER_TEST = frozenset({"monkeypatch", "tmp_path", *CAPTURING})  # fixtures


def exercises_code(claim: Term) -> bool:
    """Whether a claim is that a step runs, and the project's code could make that step raise."""
    if type(claim) is not Runs:
        return False
    step = claim.step.value if type(claim.step) is AwaitTerm else claim.step
    if type(step) is not CallTerm:
        return type(step) is Entered
    start = root(step.function)
    if start == Variable("mock"):  # which has the project's code for its spec
        return True
    if type(start) is PluginFixture and start.name not in _NOT_UNDER_TEST:
        return True
    return any(type(term) is Ref for term in subterms(step))


def bare_call_cause(index: CheckIndex, outcome: Outcome, lost: Sequence[LocatedCheck]) -> Cause:
    old = lost[0]
    cause, *_ = diagnose(index, [old], (), outcome.successors, ())
    # A new assertion that only resembles it is no rewrite of the call.
    if cause.disables or (cause.match and cause.reason is not Reason.OTHER_CLAIM):
        return cause._replace(doubt=Doubt.NO_ASSERTION) if cause.kind == "weakened" else cause
    old_calls = {Runs(step) for run in outcome.form.runs for step in run.distinct_steps}
    runs = (run for test in outcome.successors for run in index.forms[test].runs)
    fresh = [check for run in runs for check in run.implicit_checks if check.claim not in old_calls]
    if not fresh:
        return Cause(Reason.CALL_DROPPED, tuple(lost), old.claim)
    claim = most_like(old.claim, [check.claim for check in fresh])
    site = next(check.site for check in fresh if check.claim is claim)
    return Cause(Reason.OTHER_CALL, tuple(lost), old.claim, claim, site=site)
