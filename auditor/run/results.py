"""Turn what ran, under the base's ids, into what the engine asks about the tests and symbols at head."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

from auditor.engine.patch import Patch
from auditor.engine.run_results import Execution
from auditor.project.symbol import Symbol
from auditor.run.probes.properties import Examination
from auditor.run.voters.voter_run import Tally, Vote
from auditor.run.voters.voters import origins


def lost_votes(patch: Patch, tally: Tally, examinations: Sequence[Examination]) -> dict[str, str]:
    """A test at head votes only if its older text was seen to pass, or to accuse the patch."""
    lost = {}
    for test in patch.head.tests:
        votes = [tally.votes[origin] for origin in origins(patch, test) if origin in tally.votes]
        if not votes:
            lost[test] = "it was not run"
        elif blamed := [vote for vote in votes if vote.blame and not vote.failure]:
            lost[test] = _why_lost(test, blamed[0])
        elif not any(vote.counts for vote in votes):
            lost[test] = _why_lost(test, votes[0])
    for each in examinations:
        if each.probe.objection and each.prop.on_target:
            for test in each.prop.tests:
                lost.setdefault(test, f"its property {each.probe.id} has no vote: {each.probe.objection}")
    return lost


def _why_lost(test: str, vote: Vote) -> str:
    if vote.blame == "unsteady-on-base":
        return f"it is unsteady on the base too; consider `auditor flake freeze {test}`"
    subject = "it was" if vote.result.outcome in ("skipped", "not run") else "it"
    return f"{subject} {vote.summary}" + (f" ({vote.result.cause})" if vote.result.cause else "")


def executions(
    patch: Patch,
    functions: Mapping[str, Symbol],
    unseen: Set[str],
    tally: Tally,
    own_tests: Mapping[str, Set[str]],
    examinations: Sequence[Examination],
) -> dict[Symbol, Execution]:
    """Who executed each changed function. One that ran only on import, or out of sight, is left to the graph."""
    old: dict[Symbol, set[str]] = defaultdict(set)
    new: dict[Symbol, set[str]] = defaultdict(set)
    properties: dict[Symbol, set[str]] = defaultdict(set)
    carried_on: set[str] = set()
    for test in patch.head.tests:
        carried_on.update(origins(patch, test))
        for vote in filter(None, map(tally.votes.get, origins(patch, test))):
            for point in vote.executed & functions.keys():
                (old if vote.counts else new)[functions[point]].add(test)
        for point in functions.keys() & own_tests.get(test, set()):
            new[functions[point]].add(test)
    for each in examinations:
        # A test that head has votes for itself. One that only the target has, or that is held out, can't.
        unlisted = [vote for test, vote in each.votes.items() if test not in carried_on]
        executed = each.checked.executed.union(*(vote.executed for vote in unlisted if vote.counts))
        for point in executed & functions.keys():
            properties[functions[point]].add(each.probe.id)

    unattributed = tally.on_import.union(unseen, *(each.checked.on_import for each in examinations))
    # What the patch brought down may not have got as far as it would have, or had the time to say so.
    brought_down = any(vote.failure and vote.result.outcome != "failed" for vote in tally.votes.values())
    brought_down |= any(each.probe.verdict == "ERROR" and each.probe.stops for each in examinations)
    return {
        symbol: Execution(
            old_tests=frozenset(old[symbol]), new_tests=frozenset(new[symbol]), properties=frozenset(properties[symbol])
        )
        for point, symbol in functions.items()
        if old[symbol] or properties[symbol] or not (brought_down or point in unattributed)
    }
