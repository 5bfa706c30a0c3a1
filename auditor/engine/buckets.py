"""Each test's bucket, and whether it votes."""

from typing import TYPE_CHECKING

from auditor.engine.result import Bucket, TestRow

if TYPE_CHECKING:
    from auditor.engine.patch import Patch


def find_standing(patch: "Patch", test_id: str) -> TestRow:
    bucket, reason = _dependence(patch, test_id) or _independence(patch, test_id)
    objection = _objection(patch, test_id) if bucket in ("A", "B") else None
    votes = bucket in ("A", "B") and not objection
    return TestRow(id=test_id, bucket=bucket, votes=votes, reason=objection or reason, frozen=test_id in patch.frozen)


def _dependence(patch: "Patch", test_id: str) -> tuple[Bucket, str] | None:
    """C or D, if the patch or its process had a hand in the test."""
    fate = patch.survival.fates.get(test_id)
    if fate and fate.kind in ("new", "rewritten"):
        return "C", fate.reason
    if collision := patch.authorship.of_test(test_id):
        return "C", f"written earlier by {collision.shared} ({collision.source})"
    for judge in patch.properties_of(test_id):
        if judge.drifted:
            return "D", f"the patch changed {judge.ledger.fixture_set}, which {judge.path} seals"
    if fate and fate.kind == "undermined":
        return "D", fate.reason
    if change := patch.harness_change_of(test_id):
        return "D", f"the patch changed how it is run, in {change.path}"
    return None


def _independence(patch: "Patch", test_id: str) -> tuple[Bucket, str]:
    for judge in patch.properties_of(test_id):
        if judge.on_target and judge.ledger.reviewed and judge.row.seal != "stale":
            return "A", f"the reviewed property {judge.ledger.property_id}, by {judge.ledger.author_process}"
    fate = patch.survival.fates.get(test_id)
    return "B", fate.reason if fate and fate.reason else "older than the patch, and means what it did"


def _objection(patch: "Patch", test_id: str) -> str | None:
    """Why an independent test has no vote after all."""
    if test_id in patch.frozen:
        return patch.frozen[test_id]
    # Only the target's ledgers count: one that the patch adds takes no vote from an old test.
    for judge in patch.properties_of(test_id):
        if judge.on_target and judge.objection:
            return judge.objection
    if patch.run and test_id in patch.run.lost_votes:
        return patch.run.lost_votes[test_id]
    test = patch.head.tests[test_id]
    if test.path in patch.unreadable:
        return "its file can't be read"
    if test.doubt and not patch.run:
        return test.doubt
    silence = patch.head.forms.silence(test)
    return silence.reason if silence else None
