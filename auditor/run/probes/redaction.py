"""Keep what the properties hold out of the report, so that a CI log does not hand it to the patch's author."""

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.engine.run_results import VoterFailure
from auditor.engine.run_summary import PropertyFailure
from auditor.run.probes.properties import Examination
from auditor.run.process.events import Finished
from auditor.run.voters.voter_run import Tally, Vote


def redact(examinations: Sequence[Examination]) -> tuple[list[Examination], Tally]:
    """Verdicts and counts stay. Case ids, payloads, messages, output and the names of held-out tests go."""
    redacted = [_examination(each) if each.prop.on_target else each for each in examinations]
    return redacted, Tally({test: vote for each in redacted for test, vote in each.votes.items()})


def _examination(examination: Examination) -> Examination:
    probe = examination.probe
    failures = (PropertyFailure(verdict=each.verdict, shared=each.shared, stops=each.stops) for each in probe.failures)
    votes = {}
    for number, (test, vote) in enumerate(sorted(examination.votes.items()), 1):
        name = test if test in examination.prop.tests else f"test {number} of {probe.id}"
        votes[name] = _vote(name, vote)
    return replace(examination, probe=replace(probe, failures=tuple(dict.fromkeys(failures))), votes=votes)


def _vote(name: str, vote: Vote) -> Vote:
    said = vote.failure
    failure = said and VoterFailure(test=name, steady=said.steady, outcome=said.outcome, on_base=said.on_base)
    return replace(vote, result=Finished(name, vote.result.outcome), cases=(), passed_cases=(), failure=failure)
