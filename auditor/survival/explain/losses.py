"""Turn the checks that found no match into losses, a few for each test."""

from collections.abc import Iterator, Mapping, Set

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival import mentions
from auditor.survival.changed_constants import moved_expectation
from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.bare_calls import bare_call_cause, exercises_code
from auditor.survival.explain.blame import Blame
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.diagnosis import diagnose
from auditor.survival.explain.location import pinpointed
from auditor.survival.explain.replacements import ReplacementFinder, is_precaution
from auditor.survival.explain.uncollected import why_uncollected
from auditor.survival.explain.wording import constant_loss, describe, retold, to_loss
from auditor.survival.following.adaptation import Adaptation
from auditor.survival.following.followers import Followers
from auditor.survival.following.values import expectation_of
from auditor.survival.hidden_actions import moved_actions
from auditor.survival.located_check import LocatedCheck
from auditor.survival.model import Loss
from auditor.survival.production import ProductionChange
from auditor.survival.reasons import Doubt, Reason, wording
from auditor.survival.relaxations import relaxations
from auditor.survival.state import State
from auditor.survival.successors import Lookalikes, Outcome, is_another_test
from auditor.survival.trees import walk_with_bodies
from auditor.symbolic.normal_form import counts
from auditor.symbolic.trace import DEFERRED

_Checks = tuple[LocatedCheck, ...]


class LossFinder:
    def __init__(
        self,
        base: Suite,
        head: Suite,
        changed: Set[str],
        index: CheckIndex,
        production: ProductionChange,
        new: Mapping[str, Test],
        lookalikes: Lookalikes,
    ) -> None:
        """`new` are the touched tests at head."""
        self._base, self._head, self._changed = base, head, changed
        self._index, self._production, self._new = index, production, new
        self._fresh = index.unused(test for test in new if test in index.forms)
        self._replacements = ReplacementFinder(index, self._fresh, lookalikes)
        self._blame = Blame(base.project, head.project)
        self._state = State(head.project)

    def losses_of(self, outcome: Outcome) -> list[Loss]:
        losses = self._find(outcome)
        if outcome.test.unconfirmed_reason:
            return [replace(loss, doubt=Doubt.UNCONFIRMED_TEST) for loss in losses]
        return losses

    def _find(self, outcome: Outcome) -> list[Loss]:
        test, form = outcome.test, outcome.form
        if not form.checks and any(run.checks for run in form.runs):
            return []  # It was skipped already, and what it did before that is no check.
        # The test's own checks come first, to be quoted, and those in its callbacks last.
        counting = (old for old in outcome.lost if counts(old.check))
        lost = tuple(sorted(counting, key=lambda old: DEFERRED in old.check.guards))
        assertions = tuple(old for old in lost if not old.is_bare_call)
        calls = tuple(old for old in lost if exercises_code(old.claim))
        if not assertions and not calls:
            return self._despite_surviving(outcome)
        if not outcome.successors and test.path not in self._changed and test.path not in self._head.test_files:
            return []  # The harness keeps pytest from its file, and that is reported there.
        if why := why_uncollected(outcome, self._new.get(test.id), self._base, self._head, self._changed):
            return [self._loss(outcome, Cause(Reason.UNCOLLECTED, lost, lost[0].claim, name=why))]
        if not outcome.successors:
            return [self._removal(outcome, assertions or calls)]
        if form.is_opaque or any(self._index.forms[each].is_opaque for each in outcome.successors):
            return [self._loss(outcome, Cause(Reason.TOO_COMPLEX, lost))]
        causes = self._causes(outcome, assertions) or [bare_call_cause(self._index, outcome, calls)]
        losses = [
            replace(
                self._loss(outcome, cause),
                subject_gone=self._went_with_subject(cause),
                keeps_expectation=self._keeps_expectation(outcome, cause),
            )
            for cause in causes
        ]
        return list(self._with_following(outcome, causes, losses))

    def _with_following(self, outcome: Outcome, causes: list[Cause], losses: list[Loss]) -> Iterator[Loss]:
        """Mark the losses that the production change calls for."""
        change = self._production.interface
        if change is None:
            yield from losses
            return
        successors = [self._index.forms[test] for test in outcome.successors]
        followers = Followers(change, outcome.form, successors)
        adaptation = Adaptation(change, outcome.form, successors)
        for cause, loss in zip(causes, losses, strict=True):
            if not cause.certain and all(map(followers.carry, cause.checks)):
                yield replace(loss, follows=True, read_with=adaptation.decided_by_supplies(cause.checks))
            elif cause.kind == "rewritten" and cause.reason is not Reason.OTHER_VALUE and not loss.retold:
                yield replace(loss, read_with=adaptation.followed(cause.checks))
            else:
                yield loss

    def _despite_surviving(self, outcome: Outcome) -> list[Loss]:
        """A test whose checks all survive may still demand something else, or less."""
        losses = [
            replace(self._loss(outcome, cause), follows=cause.is_recounted and bool(self._production.interface))
            for cause in relaxations(outcome, self._head.project)
        ]
        if self._production.interface:
            losses += [self._loss(outcome, cause) for cause in moved_actions(outcome, self._state, self._changed)]
        constants = self._production.constants
        checks = (old.check for old, _ in outcome.carried if constants and counts(old.check))
        for check in checks:
            if constant := moved_expectation(check, constants):
                return [constant_loss(outcome.test, self._successor(outcome), constant), *losses]
        return losses

    def _removal(self, outcome: Outcome, lost: _Checks) -> Loss:
        subjects_gone = [self._production.is_subject_gone(old) for old in lost]
        lost = _main_check_first(outcome.test, lost)
        reason = Reason.PARTLY_REMOVED if outcome.keeps_an_assertion else Reason.REMOVED
        cause = Cause(reason, lost, lost[0].claim)
        if not all(subjects_gone) and (candidate := self._replacements.candidate_for_test(outcome)):
            cause = cause._replace(reason=Reason.MAYBE_REPLACED, name=candidate)
        elif any(subjects_gone):
            cause = cause._replace(doubt=Doubt.SUBJECT_PARTLY_GONE)
        elif cause.first.is_bare_call:
            cause = cause._replace(doubt=Doubt.NO_ASSERTION)
        heir_file, _, _ = cause.name.partition("::")
        heir_file = "" if heir_file in self._base.tree.files else heir_file
        return replace(self._loss(outcome, cause), subject_gone=all(subjects_gone), heir_file=heir_file)

    def _causes(self, outcome: Outcome, lost: _Checks) -> list[Cause]:
        elsewhere = (each for each in self._fresh if each.test not in outcome.successors)
        causes = diagnose(self._index, lost, outcome.carried, outcome.successors, elsewhere)
        return _merged([self._tempered(outcome, cause, len(lost)) for cause in causes])

    def _tempered(self, outcome: Outcome, cause: Cause, lost_count: int) -> Cause:
        """Claim no more than the rest of the patch bears out."""
        if cause.is_absence:
            if self._replacements.is_reworked(outcome):
                return cause._replace(reason=Reason.REWORKED)
            are_rows = cause.reason is Reason.FEWER_INPUTS
            if candidate := self._replacements.candidate_for_checks(outcome, cause.checks, are_rows):
                return cause._replace(reason=Reason.MAYBE_MOVED, name=candidate)
            if is_precaution(outcome, cause.checks):
                return cause._replace(doubt=Doubt.MADE_UP_FOR)
        if cause.reason is Reason.LOOSER and outcome.has_a_stricter_check:
            return cause._replace(reason=Reason.REWORKED)  # as when a range moves
        if cause.reason is Reason.CONDITIONAL and len(self._index.unused(outcome.successors)) > lost_count:
            return cause._replace(doubt=Doubt.MADE_UP_FOR)  # Its other branch may check as much.
        if cause.kind == "disabled":
            checks = (check for test in outcome.successors for check in self._index.forms[test].checks)
            return cause._replace(is_partial=any(check.guards.isdisjoint((DEFERRED, cause.guard)) for check in checks))
        return cause

    def _went_with_subject(self, cause: Cause) -> bool:
        is_dropped = cause.kind == "weakened" and cause.new is None and cause.match is None
        return is_dropped and all(map(self._production.is_subject_gone, cause.checks))

    def _keeps_expectation(self, outcome: Outcome, cause: Cause) -> bool:
        if cause.kind != "rewritten" or cause.reason is Reason.OTHER_VALUE:
            return False
        expected = {expectation_of(each.claim) for each in self._index.unused(outcome.successors)}
        return all(each.is_bare_call or expectation_of(each.claim) in expected for each in cause.checks)

    def _successor(self, outcome: Outcome, match: LocatedCheck | None = None) -> Test:
        """The one that holds `match`, or else the first. A test with none stands for itself."""
        if match and match.test in outcome.successors:
            return self._new[match.test]
        return self._new[outcome.successors[0]] if outcome.successors else outcome.test

    def _loss(self, outcome: Outcome, cause: Cause) -> Loss:
        """Find the edit behind a cause, and doubt the cause if the edits don't bear it out."""
        old, new = outcome.test, self._successor(outcome, cause.match)
        if not outcome.successors:
            return to_loss(old, new, cause)
        shared = outcome.form.symbols & self._index.forms[new.id].symbols
        # A lost side check is reported at its test, wherever the edit is.
        culprit = self._blame.find(old, new, shared if cause.checks else (), cause)
        checks_less = cause.is_absence or cause.reason is Reason.LOOSER
        if cause.certain and checks_less and not self._blame.is_plain_loss(old, new, shared, outcome.lost, cause):
            cause = cause._replace(reason=Reason.REWORKED, is_absence=True)
        if cause.certain and self._blame.is_guard_old(old, new, shared, cause):
            cause = cause._replace(doubt=Doubt.UNEDITED_CONDITION)
        loss = pinpointed(to_loss(old, new, cause, culprit), cause, culprit, self._head.project)
        if not cause.certain and cause.checks and is_another_test(old, new):
            reason = Reason.MAYBE_MOVED if old.id in self._new else Reason.MAYBE_REPLACED
            return retold(loss, old, cause, wording(reason, new.id))
        return loss


def _main_check_first(test: Test, lost: _Checks) -> _Checks:
    """The first is quoted, and the point of a test is usually the last thing that its own body checks."""
    if test.definition is None:
        return lost
    written = {None, *walk_with_bodies(mentions.code_of(test.definition))}
    first = lost[0]
    row = [each for each in lost if each.run is first.run and DEFERRED not in each.check.guards]
    main = next((each for each in reversed(row) if each.check.site.origin in written), first)
    return (main, *(each for each in lost if each is not main))


def _merged(causes: list[Cause]) -> list[Cause]:
    """One cause of each kind, keeping apart weakenings that read differently, and edited assertions."""
    merged: dict[object, Cause] = {}
    for cause in causes:
        variety = describe(cause) if cause.kind == "weakened" else cause.is_restated
        key = cause.kind, cause.certain, variety
        if earlier := merged.get(key):
            is_mixed = earlier.is_mixed or earlier.is_about_setup != cause.is_about_setup
            cause = earlier._replace(checks=earlier.checks + cause.checks, is_mixed=is_mixed)
        merged[key] = cause
    disabling = [cause for cause in merged.values() if cause.disables and cause.certain]
    return disabling or list(merged.values())  # A disabled test needs no other cause.
