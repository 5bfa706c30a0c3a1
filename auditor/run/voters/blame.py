"""Decide whether a test that did not pass accuses the patch: try it on the base, and repeat it on both."""

from collections.abc import Mapping, Sequence
from typing import Literal

from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.process.events import Finished, Uncollected
from auditor.run.voters.outcomes import BROKEN, PassOutcomes
from auditor.run.voters.reruns import Reruns

Blame = Literal[  # gravest first
    "patch",
    "patch-in-order",  # it fails only after the tests that come before it
    "unsteady-on-patch",
    "disturbed",  # it failed only with the switches, or beside another run
    "unsteady-on-base",
    "shared",
]
ACCUSING: tuple[Blame, ...] = ("patch", "patch-in-order", "unsteady-on-patch")


def assign_blame(suspects: Mapping[str, Finished], reruns: Reruns, repeats: int, had_company: bool) -> dict[str, Blame]:
    """Leaves out the cases of which there is nothing to say, such as one that is skipped on both trees."""
    if not suspects:
        return {}
    inquiry = _Inquiry(suspects, reruns, repeats)
    inquiry.try_alone()
    inquiry.try_in_order(had_company)
    return inquiry.blames


class _Inquiry:
    def __init__(self, suspects: Mapping[str, Finished], reruns: Reruns, repeats: int) -> None:
        self._suspects, self._reruns, self._repeats = suspects, reruns, repeats
        self.blames: dict[str, Blame] = {}
        self._may_need_others: list[str] = []  # they fail alone on the base, maybe for want of the tests before them
        self._always_pass_alone: set[str] = set()  # on the patch

    def try_alone(self) -> None:
        suspects, reruns = self._suspects, self._reruns
        first = reruns.first_on_base(suspects)
        passing = self._passing_on_base(list(suspects), [first])
        accusing = [case for case in passing if _has_lost_something(suspects[case], first)]
        shared = [case for case in suspects if {suspects[case].outcome, first.of_case(case).outcome} <= set(BROKEN)]
        # How steady a test is on the base has no bearing on why its file can't be imported.
        began = [case for case in accusing if not isinstance(suspects[case], Uncollected)]
        on_base = reruns.on_base(began, self._repeats)
        on_patch = reruns.on_patch([case for case in accusing if suspects[case].outcome != "timed out"], self._repeats)

        self._blame(shared, "shared")
        self._blame(accusing, "patch")
        for trial in on_patch:
            self._blame(_passing(accusing, [trial]), "unsteady-on-patch")
        self._excuse_unless_steady(began, on_base)

        self._always_pass_alone = set(_passing(accusing, on_patch))
        for case in shared:
            has_failed = case in first.cases and first.cases[case].outcome != "timed out"
            if has_failed or suspects[case].cause != first.of_case(case).cause:
                self._may_need_others.append(case)

    def try_in_order(self, had_company: bool) -> None:
        """Run alone, a test can fail for want of the tests before it, or pass for being rid of them."""
        reruns = self._reruns
        recovered = [case for case, blame in self.blames.items() if blame == "unsteady-on-patch"]
        on_base = reruns.in_order_on_base([*self._may_need_others, *recovered])
        needy = self._keep_failing_alone(self._passing_on_base(self._may_need_others, [on_base]))
        # One failure is thin evidence against the patch, so the base gets more chances to show the same.
        recovered = self._excuse_unless_steady(recovered, [on_base, *reruns.on_base(recovered, 2 * self._repeats)])
        if self._repeats:
            needy = self._excuse_unless_steady(needy, [reruns.in_order_on_base(needy)])

        fine_alone = [case for case in recovered if case in self._always_pass_alone]
        on_patch = reruns.in_order_on_patch([*needy, *fine_alone])
        self._blame(needy, "patch")
        self._blame(_passing(needy, [on_patch]), "disturbed")
        self._blame(fine_alone, "patch-in-order")
        failed_once = _passing(fine_alone, [on_patch])
        self._blame(failed_once, "disturbed")
        if not had_company:  # Then only the switches can have disturbed them.
            for trial in reruns.on_patch(failed_once, self._repeats, switches=True):
                self._blame(_passing(failed_once, [trial]), "unsteady-on-patch")

    def _keep_failing_alone(self, cases: Sequence[str]) -> list[str]:
        """Returns those that do, on the base. The others were only unlucky there."""
        for trial in self._reruns.on_base(cases, self._repeats):
            self._blame(self._passing_on_base(cases, [trial]), "unsteady-on-base")
        return [case for case in cases if self.blames[case] == "shared"]

    def _blame(self, cases: Sequence[str], blame: Blame) -> None:
        self.blames |= dict.fromkeys(cases, blame)

    def _excuse_unless_steady(self, cases: Sequence[str], on_base: Sequence[PassOutcomes]) -> list[str]:
        """Returns those that passed on the base every time."""
        steady = self._passing_on_base(cases, on_base)
        self._blame(sorted(set(cases).difference(steady)), "unsteady-on-base")
        return steady

    def _passing_on_base(self, cases: Sequence[str], trials: Sequence[PassOutcomes]) -> list[str]:
        passes = self._reruns.passes_on_base
        return [case for case in cases if all(passes(self._suspects[case], trial.of_case(case)) for trial in trials)]


def _passing(cases: Sequence[str], trials: Sequence[PassOutcomes]) -> list[str]:
    return [case for case in cases if all(trial.of_case(case).outcome == "passed" for trial in trials)]


def _has_lost_something(result: Finished, base: PassOutcomes) -> bool:
    """A case that only the patch's code gives rise to takes nothing away by being skipped."""
    is_new_case = result.id != plain_test_id(result.id) and result.id not in base.cases
    return result.outcome in BROKEN or not is_new_case
