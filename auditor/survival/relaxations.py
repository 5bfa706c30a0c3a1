"""How a test that keeps all its assertions can still demand less: by its side checks, or by fewer repeats."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.project.project import Project
from auditor.survival.explain.cause import Cause
from auditor.survival.implication import implies
from auditor.survival.reasons import Reason
from auditor.survival.successors import Outcome
from auditor.symbolic.normal_form import CaseTrace, counts
from auditor.symbolic.queries import subterms, words
from auditor.symbolic.terms import CONTAINERS, CallTerm, CompareTerm, FinishesWithin, PluginFixture, Term, call
from auditor.symbolic.trace import Check
from auditor.syntax.tree import Int

_HANG_GUARD = 5  # seconds, from which a limit only keeps a stuck test from hanging


def relaxations(outcome: Outcome, project: Project) -> Iterator[Cause]:
    """For a test whose checks all survive. These are often honest, so none is certain."""
    runs = list(dict.fromkeys(new.run for _, new in outcome.carried))
    if runs:
        found = _longer_limit(outcome.form.runs, runs), _fewer_repeats(outcome), _looser_length(outcome, runs, project)
        yield from filter(None, found)


def _longer_limit(old: Sequence[CaseTrace], new: Sequence[CaseTrace]) -> Cause | None:
    before, after = _limits(old), _limits(new)
    gone = min(before - after, default=_HANG_GUARD)
    came = max(after - before, default=None)
    if gone >= _HANG_GUARD or (after and (came is None or came < gone)):
        return None
    if came is None:
        return Cause(Reason.LONGER_TIME_LIMIT, (), FinishesWithin(gone))
    longer = next(check for run in new for check in run.side_checks if check.claim == FinishesWithin(came))
    return Cause(Reason.LONGER_TIME_LIMIT, (), FinishesWithin(gone), FinishesWithin(came), site=longer.site)


def _limits(runs: Sequence[CaseTrace]) -> Counter[float]:
    """The most times that any one row sets each limit."""
    most: Counter[float] = Counter()
    for run in runs:
        most |= Counter(claim.seconds for claim in run.behaviour.side_claims if type(claim) is FinishesWithin)
    return most


def _fewer_repeats(outcome: Outcome) -> Cause | None:
    """Asking again is how a test catches a stale cache, a used-up iterator or a count that drifts."""
    last_of_each_claim = {(pair.old.run, pair.old.claim): pair for pair in outcome.carried}
    for old, new in last_of_each_claim.values():
        if not old.run.repeats_a_step or old.claim != new.claim or not counts(old.check):
            continue
        before, after = _asked_afresh(old.run, old.claim), _asked_afresh(new.run, old.claim)
        is_open_ended = any(check.guards - old.check.guards for check in after)  # a longer loop, not unrolled
        if len(after) < len(before) and not is_open_ended and _is_deliberate(old.run, before):
            was, now = call("repeat", old.claim, Int(len(before))), call("repeat", old.claim, Int(len(after)))
            return Cause(Reason.FEWER_REPEATS, (), was, now, site=new.check.site)
    return None


def _asked_afresh(run: CaseTrace, claim: Term) -> list[Check]:
    """The checks with this claim, less those that only look again at an earlier one's results."""
    same = run.by_claim.get(claim, ())
    return list({tuple(map(id, run.trace.steps_in(check.claim))): check for check in same}.values())


def _is_deliberate(run: CaseTrace, checks: list[Check]) -> bool:
    """In a loop, or on one object. Two like calls of a plain function are more often pasted twice."""
    if len({check.site.route for check in checks}) < len(checks):
        return True
    return not _objects(run, checks[0]).isdisjoint(_objects(run, checks[-1]))


def _objects(run: CaseTrace, check: Check) -> set[int]:
    """The ids of the steps and fixtures in a claim."""
    return {id(term) for term in subterms(check.claim) if id(term) in run.trace.step_ids or type(term) is PluginFixture}


def _looser_length(outcome: Outcome, runs: Sequence[CaseTrace], project: Project) -> Cause | None:
    """`(only,) = found` checks what `found[0]` doesn't."""
    kept = {claim for run in runs for claim in run.behaviour.side_claims}
    successors: dict[CaseTrace, set[CaseTrace]] = {}
    for old, new in outcome.carried:
        successors.setdefault(old.run, set()).add(new.run)
    for run, new_runs in successors.items():
        for length in run.behaviour.side_claims:
            if length in kept or type(length) is FinishesWithin:
                continue
            claims = tuple(claim for new_run in new_runs for claim in new_run.by_claim)
            if _is_still_used(length, claims) and not any(implies(claim, length, project) for claim in claims):
                site = next((check.site for check in run.side_checks if check.claim == length), None)
                is_recounted = _measured(length) in set(filter(None, map(_measured, kept)))
                return Cause(Reason.LENGTH_UNCHECKED, (), length, old_site=site, is_recounted=is_recounted)
    return None


def _measured(claim: Term) -> Term | None:
    """`len(x)` for `len(x) == 3`."""
    return claim.left if type(claim) is CompareTerm and claim.op == "==" else None


def _is_still_used(length: Term, claims: tuple[Term, ...]) -> bool:
    """Whether these claims are about the value that was unpacked, and its length could vary."""
    match length:
        case CompareTerm(left=CallTerm(args=(whole,))):
            return not isinstance(whole, CONTAINERS) and "readouterr" not in words(whole) and whole in subterms(claims)
    return False
