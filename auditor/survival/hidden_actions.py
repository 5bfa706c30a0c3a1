"""Calls whose results are checked, and that also alter what a later check sees, as a cache's `get` counts a hit."""

from collections import Counter
from collections.abc import Iterator, Set

from auditor.survival.explain.cause import Cause
from auditor.survival.located_check import LocatedCheck
from auditor.survival.reasons import Reason
from auditor.survival.state import State
from auditor.survival.successors import Outcome
from auditor.symbolic.normal_form import counts
from auditor.symbolic.queries import callee_name
from auditor.symbolic.terms import Term


def moved_actions(outcome: Outcome, state: State, changed: Set[str]) -> Iterator[Cause]:
    """Splitting and merging tests moves such calls all the time, so they count only where their module changes too."""
    for old, new in outcome.carried:
        has_same_past = old.run.step_keys[: old.check.position] == new.run.step_keys[: new.check.position]
        if has_same_past or old.is_bare_call or not counts(old.check):
            continue
        before, after = _altering(old, old.claim, state, changed), _altering(new, old.claim, state, changed)
        if gone := before - after:
            yield Cause(Reason.SETUP_DROPPED, (old,), next(iter(gone)))
            return
        if added := after - before:
            yield Cause(Reason.SETUP_ADDED, (old,), None, next(iter(added)))
            return


def _altering(located: LocatedCheck, claim: Term, state: State, changed: Set[str]) -> Counter[Term]:
    """The calls before a check that write what a claim reads. One like the check's own is only an earlier example."""
    read = {variable for variable in state.read_by((claim,)) if variable.path in changed}
    if not read:
        return Counter()
    run, check = located.run, located.check
    own = set(map(callee_name, run.terms_at(run.setup.reads(check))))
    positions = run.setup.bearing_on(check)
    return Counter(
        step for step in run.terms_at(positions) if callee_name(step) not in own and read & state.written_by(step)
    )
