"""What a test demands besides its claims: a time limit, a number of repeats, and the length of what it unpacks."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.cause import Cause
from auditor.survival.implication import implies
from auditor.survival.successors import Outcome
from auditor.symbolic.normal_form import CaseTrace, counts
from auditor.symbolic.terms import CONTAINERS, call, subterms, words
from auditor.symbolic.trace import Check
from auditor.syntax.nodes import Node

_HANG_GUARD = 5  # seconds, from which a limit only keeps a stuck test from hanging

Slack = tuple[str, Node, Node | None] | None  # what happened, with the before and after


def relaxations(outcome: Outcome, pool: CheckIndex) -> Iterator[Cause]:
    """For a test whose checks all survive. These are often honest, so none is certain."""
    runs = list({id(new.run): new.run for _, new in outcome.carried}.values())
    if runs:
        found = (_longer_limit(outcome.form.runs, runs), _fewer_repeats(outcome), _looser_length(outcome, runs, pool))
        yield from (Cause("weakened", *each, False, ()) for each in found if each)


def _longer_limit(old: Sequence[CaseTrace], new: Sequence[CaseTrace]) -> Slack:
    before, after = map(_limits, (old, new))
    gone = min(before - after, default=_HANG_GUARD)
    came = max(after - before, default=None)
    if gone >= _HANG_GUARD or (after and (came is None or came < gone)):
        return None
    shown = call("timeout", ("float", gone)), None if came is None else call("timeout", ("float", came))
    return "now has longer to finish", *shown


def _limits(runs: Sequence[CaseTrace]) -> Counter[float]:
    most: Counter[float] = Counter()
    for run in runs:
        most |= Counter(run.trace.time_limits)
    return most


def _fewer_repeats(outcome: Outcome) -> Slack:
    """Asking again is how a test catches a stale cache, a used-up iterator or a count that drifts."""
    for old, new in {(id(old.run), old.check.claim): (old, new) for old, new in outcome.carried}.values():
        if not old.run.repeats_a_step or old.check.claim != new.check.claim or not counts(old.check):
            continue
        before, after = (_asked_afresh(each.run, old.check.claim) for each in (old, new))
        is_open_ended = any(check.guards - old.check.guards for check in after)  # a longer loop, not spelled out
        if len(after) < len(before) and not is_open_ended and _is_deliberate(old.run, before):
            times = (call("repeat", old.check.claim, ("int", len(each))) for each in (before, after))
            return "now makes a repeated check fewer times", next(times), next(times)
    return None


def _asked_afresh(run: CaseTrace, claim: Node) -> list[Check]:
    """The checks with this claim, less those that only look again at an earlier one's results."""
    same = run.by_claim.get(claim, ())
    return list({tuple(map(id, run.trace.steps_in(check.claim))): check for check in same}.values())


def _is_deliberate(run: CaseTrace, checks: list[Check]) -> bool:
    """In a loop, or on one object. Two like calls of a plain function are more often pasted twice."""
    if len({check.site.route for check in checks}) < len(checks):
        return True
    first, last = ({id(each) for each in _objects(run, check)} for check in (checks[0], checks[-1]))
    return not first.isdisjoint(last)


def _objects(run: CaseTrace, check: Check) -> Iterator[Node]:
    return (each for each in subterms(check.claim) if id(each) in run.trace.step_ids or each[0] == "fixture")


def _looser_length(outcome: Outcome, runs: Sequence[CaseTrace], pool: CheckIndex) -> Slack:
    """`(only,) = found` checks what `found[0]` doesn't."""
    kept = {claim for run in runs for claim in run.trace.lengths}
    heirs: dict[CaseTrace, dict[CaseTrace, None]] = {}
    for old, new in outcome.carried:
        heirs.setdefault(old.run, {})[new.run] = None
    for run, successors in heirs.items():
        claims = tuple(each for heir in successors for each in heir.by_claim) if run.trace.lengths else ()
        for claim in (claim for claim in run.trace.lengths if claim not in kept):
            whole = claim[2][2][0]
            is_checked = whole[0] not in CONTAINERS and "readouterr" not in words(whole) and whole in subterms(claims)
            if is_checked and not any(implies(each, claim, pool.project) for each in claims):
                return "no longer checks how many items it unpacks", claim, None
    return None
