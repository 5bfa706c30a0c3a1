"""Say why a check can't be shown to survive: a new condition, other set-up, a looser claim, or no claim at all."""

from collections.abc import Iterable, Sequence

from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.loosening import loosened
from auditor.survival.explain.new_guards import guard_cause
from auditor.survival.explain.unmatched import MAX_COMPARED, replaced_or_dropped
from auditor.survival.located_check import CarriedCheck, LocatedCheck, checks_in
from auditor.survival.reasons import Doubt, Reason
from auditor.survival.setup_diff import SetupDifference, setup_difference
from auditor.survival.similarity import most_like
from auditor.survival.subjects import subjects
from auditor.symbolic.queries import last_name, subterms
from auditor.symbolic.terms import AttributeTerm, CallTerm, External, Patched, Ref, Term
from auditor.symbolic.trace import Guard

_UNCONDITIONALLY_DISABLING = (Guard("skip"), Guard("empty"), Guard("xfail"))


def diagnose(
    index: CheckIndex,
    lost: Sequence[LocatedCheck],
    carried: Sequence[CarriedCheck],
    successors: Sequence[str],
    elsewhere: Iterable[LocatedCheck],
) -> list[Cause]:
    """`successors` are the tests that took this one's place. `elsewhere` are the patch's other new checks."""
    if not lost:
        return []
    if disabled := _wholly_disabled(index, lost, successors):
        return [disabled]
    fresh = {id(each.check): each for each in index.unused(successors)}
    causes, unexplained = [], []
    for old in lost:
        if found := _same_claim(index, old, successors) or loosened(index, old, successors, fresh):
            cause, new = found
            causes.append(cause)
            fresh.pop(id(new.check), None)
        else:
            unexplained.append(old)
    # A new assertion that explains nothing may make up for a looser one.
    explained = {cause.match.check.site for cause in causes if cause.match}
    if any(each.check.site not in explained for each in fresh.values()):
        causes = [each._replace(doubt=Doubt.MADE_UP_FOR) if each.reason is Reason.LOOSER else each for each in causes]
    return [*causes, *replaced_or_dropped(unexplained, carried, list(fresh.values()), elsewhere)]


def _wholly_disabled(index: CheckIndex, lost: Sequence[LocatedCheck], successors: Sequence[str]) -> Cause | None:
    checks = [each for test in successors for each in checks_in(test, index.forms[test].runs)]
    if not checks:
        return None
    old, new = lost[0], checks[0]
    for guard in _UNCONDITIONALLY_DISABLING:
        if guard not in old.check.guards and all(guard in each.check.guards for each in checks):
            flaky = [each for each in new.check.guards if each.kind == "rerun"]
            return guard_cause(old, new, [guard, *flaky])._replace(checks=tuple(lost))
    return None


def _same_claim(index: CheckIndex, old: LocatedCheck, successors: Sequence[str]) -> tuple[Cause, LocatedCheck] | None:
    """The claim is still made, but under a new condition or after other set-up."""
    # Rows that differ only in their set-up share a claim, and one that carries another says nothing about this one.
    candidates = [new for new in index.at_least(old, successors) if old.is_bare_call or not index.is_taken(new)]
    if not candidates:
        return None
    new = min(candidates[:MAX_COMPARED], key=lambda each: setup_difference(old, each).size)
    if guards := index.new_guards(old, new):
        has_new_inputs = any(guard.kind in ("drawn", "over") for guard in new.check.guards - old.check.guards)
        return guard_cause(old, new, guards, has_new_inputs), new
    difference = setup_difference(old, new)
    cause = _setup_cause(old, new, difference)
    steps = (new.run.trace.steps[position] for position in difference.added)
    return cause._replace(site=next((step.site for step in steps if step.term == cause.new), None)), new


def _setup_cause(old: LocatedCheck, new: LocatedCheck, difference: SetupDifference) -> Cause:
    gone, added = old.run.terms_at(difference.gone), new.run.terms_at(difference.added)
    called = [term.function for term in subjects(old.claim) if type(term) is CallTerm]
    patched_before = {step.target for step in gone if type(step) is Patched}
    new_patches = (step for step in added if type(step) is Patched and step.target not in patched_before)
    for patch in new_patches:
        if any(_replaces(patch.target, function) for function in called):
            return Cause(Reason.SUBJECT_MOCKED, (old,), None, patch)
    if not gone:
        return Cause(Reason.SETUP_ADDED, (old,), None, next(iter(added), None))
    step = gone[0]
    if not added:
        return Cause(Reason.SETUP_DROPPED, (old,), step)
    return Cause(Reason.SETUP_CHANGED, (old,), step, most_like(step, added))


def _replaces(target: Term, function: Term) -> bool:
    """Whether patching `target` replaces a function or method of the project."""
    if target == function:
        return type(function) is not External
    if type(target) is not Ref or type(function) is not AttributeTerm or last_name(target) != function.name:
        return False
    owner, _, _ = target.qualname.rpartition(".")
    return Ref(target.path, owner) in subterms(function)
