"""Turn the checks that found no match into losses, a few for each test."""

from collections.abc import Iterator, Mapping, Set

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival import mentions
from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.blame import Blame
from auditor.survival.explain.cause import CONDITIONAL, FEWER_INPUTS, LOOSER, Cause
from auditor.survival.explain.diagnosis import diagnose
from auditor.survival.explain.replacements import ReplacementFinder, is_precaution
from auditor.survival.explain.uncollected import why_uncollected
from auditor.survival.explain.wording import to_loss
from auditor.survival.implicit_checks import relaxations
from auditor.survival.located_check import LocatedCheck
from auditor.survival.model import Loss
from auditor.survival.production import ProductionChange
from auditor.survival.successors import Lookalikes, Outcome
from auditor.survival.term_diff import most_like
from auditor.symbolic.interpreter.capture import CAPTURING
from auditor.symbolic.normal_form import counts
from auditor.symbolic.terms import root, subterms
from auditor.symbolic.trace import DEFERRED
from auditor.syntax.nodes import pack

_REWORKED = "was reworked, and has a check that isn't shown to survive"


class Losses:
    def __init__(
        self,
        base: Suite,
        head: Suite,
        changed: Set[str],
        pool: CheckIndex,
        production: ProductionChange,
        new: Mapping[str, Test],
        lookalikes: Lookalikes,
    ) -> None:
        self._base, self._head, self._changed = base, head, changed
        self._pool, self._production, self._new = pool, production, new
        self._fresh = pool.unused(test for test in new if test in pool.forms)
        self._doubts = ReplacementFinder(pool, self._fresh, lookalikes)
        self._blame = Blame(base.project, head.project)

    def of(self, outcome: Outcome) -> list[Loss]:
        losses = [self._loss(outcome, cause, gone) for cause, gone in self._causes(outcome)]
        return [replace(each, certain=False) for each in losses] if outcome.test.doubt else losses

    def _causes(self, outcome: Outcome) -> Iterator[tuple[Cause, bool]]:
        """Each cause, and whether the production code that it concerns went too."""
        # The test's own checks come first, to be quoted, and those in its callbacks last.
        lost = sorted((old for old in outcome.lost if counts(old.check)), key=lambda old: DEFERRED in old.check.guards)
        checks = tuple(old for old in lost if old.check.claim[0] != "runs")
        implicit_checks = tuple(old for old in lost if old.check.claim[0] == "runs" and _exercises_code(old))
        path = outcome.test.path
        if not outcome.form.checks and any(run.checks for run in outcome.form.runs):
            return  # It was skipped already, and what it did before that is no check.
        if not checks and not implicit_checks:
            causes = [*self._moved_expectation(outcome), *relaxations(outcome, self._pool)]
            yield from ((cause, False) for cause in causes)
        elif not outcome.successors and path not in self._changed and path not in self._head.test_files:
            return  # the harness keeps pytest from its file, and is charged with that
        elif reason := why_uncollected(outcome, self._new.get(outcome.test.id), self._base, self._head, self._changed):
            yield (
                Cause("disabled", f"is no longer collected: {reason}", lost[0].check.claim, None, True, tuple(lost)),
                False,
            )
        elif not outcome.successors:
            yield self._removal(outcome, checks or implicit_checks, is_sure=bool(checks))
        elif outcome.form.is_opaque or any(self._pool.forms[test].is_opaque for test in outcome.successors):
            detail = "is too complex to follow, and code that it rests on changed"
            yield Cause("rewritten", detail, None, None, False, tuple(lost)), False
        else:
            others = (each for each in self._fresh if each.test not in outcome.successors)
            causes = diagnose(self._pool, checks, outcome.carried, outcome.successors, others)
            causes = [self._tempered(outcome, cause, len(checks)) for cause in causes]
            for cause in _merged(causes or [self._duty_cause(outcome, list(implicit_checks))]):
                is_dropped = cause.kind == "weakened" and cause.new is None and cause.match is None
                yield cause, is_dropped and all(map(self._production.is_subject_gone, cause.checks))

    def _tempered(self, outcome: Outcome, cause: Cause, lost_count: int) -> Cause:
        """Claim no more than the rest of the patch bears out."""
        if cause.is_absence and self._doubts.is_reworked(outcome):
            return cause._replace(detail=_REWORKED, certain=False)
        if cause.is_absence and (
            heir := self._doubts.heir_to_checks(outcome, cause.checks, cause.detail == FEWER_INPUTS)
        ):
            return cause._replace(detail=f"lost a check, and {_not_shown(heir)}", certain=False)
        if cause.detail == LOOSER and outcome.has_a_stricter_check:
            return cause._replace(detail=_REWORKED, certain=False)  # Another check got stricter, as when a range moves.
        if cause.is_absence and is_precaution(outcome, cause.checks):
            return cause._replace(certain=False)
        if cause.detail.startswith(CONDITIONAL) and len(self._pool.unused(outcome.successors)) > lost_count:
            return cause._replace(certain=False)  # Its other branch may check as much.
        is_partial = cause.kind == "disabled" and any(
            DEFERRED not in check.guards and all(guard != cause.guard for guard in check.guards)
            for test in outcome.successors
            for check in self._pool.forms[test].checks
        )
        return cause._replace(detail=f"{cause.detail}, in part") if is_partial else cause

    def _removal(self, outcome: Outcome, lost: tuple[LocatedCheck, ...], is_sure: bool) -> tuple[Cause, bool]:
        is_gone = [self._production.is_subject_gone(old) for old in lost]
        is_partial = outcome.keeps_an_assertion
        detail = "was removed" + (", and not all of its checks are made elsewhere" if is_partial else "")
        if not all(is_gone) and (heir := self._doubts.heir_to_test(outcome)):
            detail, is_sure = f"was removed, and {_not_shown(heir)}", False
        lost = _point_first(outcome.test, lost)
        return Cause("removed", detail, lost[0].check.claim, None, is_sure and not any(is_gone), lost), all(is_gone)

    def _moved_expectation(self, outcome: Outcome) -> Iterator[Cause]:
        checks = (old for old, _ in outcome.carried if self._production.constants and counts(old.check))
        if values := next(filter(None, map(self._production.moved_expectation, checks)), None):
            detail = "takes what it expects from a production constant that the patch changes"
            yield Cause("rewritten", detail, values[0], values[1], False, ())

    def _duty_cause(self, outcome: Outcome, implicit_checks: list[LocatedCheck]) -> Cause:
        """The test checks only that a call doesn't raise."""
        causes = diagnose(self._pool, implicit_checks[:1], (), outcome.successors, ())
        if causes[0].kind in ("disabled", "rerun") or causes[0].match:
            return causes[0]._replace(certain=causes[0].certain and causes[0].kind != "weakened")
        steps = {step.term for run in outcome.form.runs for step in run.trace.steps}
        fresh = [
            duty.claim
            for test in outcome.successors
            for run in self._pool.forms[test].runs
            for duty in run.implicit_checks
            if duty.claim[1] not in steps
        ]
        detail = "makes a different call" if fresh else "no longer makes a call that could have failed it"
        return Cause(
            "rewritten" if fresh else "weakened",
            detail,
            implicit_checks[0].check.claim,
            most_like(implicit_checks[0].check.claim, fresh) if fresh else None,
            False,
            tuple(implicit_checks),
        )

    def _loss(self, outcome: Outcome, cause: Cause, subject_gone: bool) -> Loss:
        if not outcome.successors:
            return to_loss(outcome.test, outcome.test, cause, None, subject_gone)
        new = self._new[
            cause.match.test if cause.match and cause.match.test in outcome.successors else outcome.successors[0]
        ]
        shared = outcome.form.symbols & self._pool.forms[new.id].symbols
        culprit = self._blame.find(outcome.test, new, shared, cause) if cause.checks else None
        is_less = cause.is_absence or cause.detail == LOOSER
        if cause.certain and is_less and not self._blame.is_plain_loss(outcome.test, new, shared, outcome.lost, cause):
            cause = cause._replace(detail=_REWORKED, certain=False, is_absence=True)
        if cause.certain and self._blame.is_guard_old(outcome.test, new, shared, cause):
            cause = cause._replace(detail=f"{cause.detail}, by code that it already had", certain=False)
        return to_loss(outcome.test, new, cause, culprit, subject_gone)


def _point_first(test: Test, lost: tuple[LocatedCheck, ...]) -> tuple[LocatedCheck, ...]:
    """The first is quoted, and the point of a test is usually the last thing that its own body checks."""
    written = mentions.packed(test.definition) if test.definition else b""
    row = [each for each in lost if each.run is lost[0].run and DEFERRED not in each.check.guards]
    point = next((each for each in reversed(row) if pack(each.check.site.origin or ()) in written), lost[0])
    return (point, *(each for each in lost if each is not point))


def _not_shown(heir: str) -> str:
    return f"{heir} isn't shown to take its place"


def _merged(causes: list[Cause]) -> list[Cause]:
    """One cause of each kind, with edited assertions kept apart. A disabled test needs no other."""
    merged: dict[object, Cause] = {}
    for cause in causes:
        key = cause.kind, cause.certain, cause.detail if cause.kind == "weakened" else cause.is_restated
        merged[key] = merged[key]._replace(checks=merged[key].checks + cause.checks) if key in merged else cause
    return [cause for cause in merged.values() if cause.kind in ("disabled", "rerun") and cause.certain] or list(
        merged.values()
    )


def _exercises_code(duty: LocatedCheck) -> bool:
    step = duty.check.claim[1]
    step = step[1] if step[0] == "await" else step
    if step[0] != "call":
        return bool(step[0] == "entered")
    start = root(step[1])
    if start == ("var", "mock"):  # its spec
        return True
    return any(node[0] == "ref" for node in subterms(step)) or (
        start[0] == "fixture" and start[1] not in ("monkeypatch", "tmp_path", *CAPTURING)
    )
