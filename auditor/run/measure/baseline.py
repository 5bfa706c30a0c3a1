"""The cases that passed unbroken, each with the rank at which it could vouch for a statement."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from msgspec import Struct

from auditor.engine.audit import Audit
from auditor.engine.run_results import Rank
from auditor.run.probes.properties import Examination
from auditor.run.process.events import Points
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import PassedCase
from auditor.run.voters.own_tests import OwnResults
from auditor.run.voters.voter_run import Tally
from auditor.run.voters.voters import origins


class Candidate(Struct, frozen=True, kw_only=True, eq=False):
    """A case that may be asked whether it notices a break."""

    case: str
    seconds: float
    points: Points
    server: TrialServer
    rank: Rank
    test: str | None  # its id at head, if it has one
    properties: frozenset[str] = frozenset()  # the voting ones that it belongs to


class Candidates:
    """Indexed, since a suite has many cases and few of them run any one point."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.all = candidates
        self.by_rank: dict[Rank, list[Candidate]] = defaultdict(list)
        self.by_point: dict[str, list[Candidate]] = defaultdict(list)
        self.servers = {each.server for each in candidates}
        for each in candidates:
            self.by_rank[each.rank].append(each)
            for point in each.points:
                self.by_point[point].append(each)

    def running(self, point: str, rank: Rank) -> list[Candidate]:
        return [each for each in self.by_point[point] if each.rank == rank]

    def served_by(self, servers: Set[TrialServer], rank: Rank) -> list[Candidate]:
        return [each for each in self.by_rank[rank] if each.server in servers] if servers else []


class Baseline(Struct, frozen=True, kw_only=True):
    candidates: Candidates
    rejected: frozenset[str]  # the points that were run by voters and properties which fail on the patch
    failing_tests: frozenset[str]
    has_failing_property: bool
    brought_down: bool  # one of those may have ended before it could say what it had run
    run_by_own_failures: frozenset[str]


def find_baseline(audit: Audit, tally: Tally, own: OwnResults, examinations: Sequence[Examination]) -> Baseline:
    voting = {each.probe.id for each in examinations if audit.votes.property_row(each.prop).votes}
    found = [*_of_tests(audit, tally, own, voting), *_of_ledgers(audit, examinations, voting)]
    failed_votes = [vote for vote in tally.votes.values() if vote.failure]
    failed_probes = [each for each in examinations if each.probe.stops]
    return Baseline(
        candidates=Candidates(_in_collected_order(found)),
        rejected=frozenset().union(
            *(vote.executed for vote in failed_votes), *(each.checked.executed for each in failed_probes)
        ),
        failing_tests=frozenset(vote.failure.test for vote in failed_votes if vote.failure),
        has_failing_property=bool(failed_probes),
        brought_down=any(vote.result.outcome != "failed" for vote in failed_votes)
        or any(each.probe.verdict == "ERROR" for each in failed_probes),
        run_by_own_failures=frozenset(point for failure in own.failures for point in own.executed[failure.test]),
    )


def _of_tests(audit: Audit, tally: Tally, own: OwnResults, voting: set[str]) -> Iterator[Candidate]:
    """A voter is asked in its old text. Whatever the patch wrote of it is asked without a vote."""
    patch = audit.patch
    rewritten = {each.id for each in own.tests}
    for test in patch.head.tests:
        standing = audit.standing(test)
        if standing.frozen:
            continue
        votes = [tally.votes[origin] for origin in origins(patch, test) if origin in tally.votes]
        old_text = [case for vote in votes for case in vote.passed_cases]
        properties = frozenset(voting.intersection(prop.row.id for prop in patch.properties_of(test)))
        if standing.votes and standing.bucket == "A" and properties:
            yield from _candidates(old_text, "property", test, properties)
        elif standing.votes:
            yield from _candidates(old_text, "voter", test)
        elif test not in rewritten:
            yield from _candidates(old_text, "non-voter", test)
        yield from _candidates(own.passed_cases.get(test, ()), "non-voter", test)


def _of_ledgers(audit: Audit, examinations: Sequence[Examination], voting: set[str]) -> Iterator[Candidate]:
    """Checks, and tests that only the target has or that are held out."""
    carried_on = {origin for test in audit.patch.head.tests for origin in origins(audit.patch, test)}
    for each in examinations:
        unlisted = [vote for test, vote in each.votes.items() if test not in carried_on and not vote.frozen]
        cases = [case for vote in unlisted for case in vote.passed_cases]
        cases += filter(None, [each.checked.passed])
        if each.probe.id in voting:
            yield from _candidates(cases, "property", None, frozenset([each.probe.id]))
        else:
            yield from _candidates(cases, "non-voter", None)


def _candidates(
    cases: Sequence[PassedCase], rank: Rank, test: str | None, properties: frozenset[str] = frozenset()
) -> Iterator[Candidate]:
    for each in cases:
        yield Candidate(
            case=each.case,
            seconds=each.seconds,
            points=each.points,
            server=each.server,
            rank=rank,
            test=test,
            properties=properties,
        )


def _in_collected_order(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A test that was split in two at head has one old text, which is asked once."""
    by_server: dict[TrialServer, dict[tuple[str, Rank], Candidate]] = defaultdict(dict)
    for each in candidates:
        by_server[each.server].setdefault((each.case, each.rank), each)
    return [
        candidate
        for server, found in by_server.items()
        for candidate in sorted(found.values(), key=lambda each: server.place_of(each.case))
    ]
