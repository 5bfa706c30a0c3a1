"""Which tests at head lose their votes by what became of their older texts."""

from collections.abc import Sequence

from auditor.engine.patch import Patch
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
    if vote.blame == "disturbed":
        return "it passes, but not while the changed code is being measured"
    subject = "it was" if vote.result.outcome in ("skipped", "not run") else "it"
    return f"{subject} {vote.summary}" + (f" ({vote.result.cause})" if vote.result.cause else "")
