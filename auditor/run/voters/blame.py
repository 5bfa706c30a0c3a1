"""Decide whether a test that did not pass accuses the patch: try it on the base, and repeat it on both."""

from collections.abc import Mapping
from typing import Literal

from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.process.events import Finished, Uncollected
from auditor.run.voters.outcomes import BROKEN, PassOutcomes
from auditor.run.voters.reruns import Reruns

Blame = Literal["patch", "unsteady-on-patch", "unsteady-on-base", "shared"]  # gravest first


def assign_blame(suspects: Mapping[str, Finished], reruns: Reruns, repeats: int) -> dict[str, Blame]:
    """Leaves out the cases of which there is nothing to say, such as one that is skipped on both trees."""
    if not suspects:
        return {}
    first = reruns.first_on_base(suspects)

    def passed(case: str, trials: list[PassOutcomes]) -> list[bool]:
        return [reruns.passes_on_base(suspects[case], trial.of_case(case)) for trial in trials]

    accusing = [case for case in suspects if all(passed(case, [first])) and _has_lost_something(suspects[case], first)]
    shared = [case for case in suspects if {suspects[case].outcome, first.of_case(case).outcome} <= set(BROKEN)]
    repeatable = [case for case in shared if case in first.cases and first.cases[case].outcome != "timed out"]
    # How steady a test is on the base has no bearing on why its file can't be imported.
    began = {case for case in accusing if not isinstance(suspects[case], Uncollected)}
    base_trials = reruns.on_base([*began, *repeatable], repeats)
    patch_trials = reruns.on_patch([case for case in accusing if suspects[case].outcome != "timed out"], repeats)

    blames: dict[str, Blame] = dict.fromkeys(shared, "shared")
    for case in repeatable:
        if any(passed(case, base_trials)):
            blames[case] = "unsteady-on-base"
    for case in accusing:
        recovered = any(trial.of_case(case).outcome == "passed" for trial in patch_trials)
        steady = case not in began or all(passed(case, base_trials))
        blames[case] = "unsteady-on-base" if not steady else "unsteady-on-patch" if recovered else "patch"

    # Run alone, a test can fail for want of its neighbours, or pass for being rid of them.
    unsteady = [case for case, blame in blames.items() if blame == "unsteady-on-patch"]
    unlike = [case for case in shared if blames[case] == "shared" and suspects[case].cause != first.of_case(case).cause]
    if unsteady or unlike:
        whole = [reruns.whole_base()]
        blames |= {case: "patch" for case in unlike if all(passed(case, whole))}
        # One failure is thin evidence against the patch, so the base gets more chances to show the same.
        more = reruns.on_base(unsteady, 2 * repeats)
        blames |= {case: "unsteady-on-base" for case in unsteady if not all(passed(case, whole + more))}
    return blames


def _has_lost_something(result: Finished, base: PassOutcomes) -> bool:
    """A case that only the patch's code gives rise to takes nothing away by being skipped."""
    is_new_case = result.id != plain_test_id(result.id) and result.id not in base.cases
    return result.outcome in BROKEN or not is_new_case
