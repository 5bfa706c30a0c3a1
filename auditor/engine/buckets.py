"""Each test's bucket, and whether it votes."""

from auditor.engine.patch import Patch
from auditor.engine.result import Bucket, TestRow
from auditor.engine.run_results import RunResults


class Standings:
    """Works out each test's row once."""

    def __init__(self, patch: Patch, run: RunResults | None) -> None:
        self._patch = patch
        self._run = run
        self._rows: dict[str, TestRow] = {}

    def of(self, test_id: str) -> TestRow:
        if test_id not in self._rows:
            self._rows[test_id] = _find_standing(self._patch, self._run, test_id)
        return self._rows[test_id]


def _find_standing(patch: Patch, run: RunResults | None, test_id: str) -> TestRow:
    bucket, reason = _dependence(patch, test_id) or _independence(patch, test_id)
    objection = _objection(patch, run, test_id) if bucket in ("A", "B") else None
    votes = bucket in ("A", "B") and not objection
    return TestRow(id=test_id, bucket=bucket, votes=votes, reason=objection or reason, frozen=test_id in patch.frozen)


def _dependence(patch: Patch, test_id: str) -> tuple[Bucket, str] | None:
    """C or D, if the patch or its process had a hand in the test."""
    test_change = patch.test_changes.get(test_id)
    if test_change and test_change.kind in ("new", "rewritten"):
        return "C", test_change.reason
    if collision := patch.authorship.of_test(test_id):
        return "C", f"written earlier by {collision.shared} ({collision.source})"
    for prop in patch.properties_of(test_id):
        if prop.drifted:
            return "D", f"the patch changed {prop.ledger.fixture_set}, which {prop.path} seals"
    if test_change and test_change.kind == "undermined":
        return "D", test_change.reason
    for mock in patch.dead_mocks:
        if test_id in mock.tests:
            return "D", f"it mocks {mock.target}, which the code no longer looks up"
    if change := patch.harness_change_of(test_id):
        return "D", f"the patch changed how it is run, in {change.path}"
    return None


def _independence(patch: Patch, test_id: str) -> tuple[Bucket, str]:
    for prop in patch.properties_of(test_id):
        if prop.on_target and prop.ledger.reviewed and prop.row.seal != "stale":
            return "A", f"the reviewed property {prop.ledger.property_id}, by {prop.ledger.author_process}"
    test_change = patch.test_changes.get(test_id)
    if test_change and test_change.reason:
        return "B", test_change.reason
    return "B", "older than the patch, and means what it did"


def _objection(patch: Patch, run: RunResults | None, test_id: str) -> str | None:
    """Why an independent test has no vote after all."""
    if test_id in patch.frozen:
        return patch.frozen[test_id]
    # Only the target's ledgers count: one that the patch adds takes no vote from an old test, nor does a
    # candidate, which lands without review.
    for prop in patch.properties_of(test_id):
        if prop.on_target and prop.objection and not patch.test_history.predates_candidate(test_id, prop.file):
            return prop.objection
    if run and test_id in run.lost_votes:
        return run.lost_votes[test_id]
    test = patch.head.tests[test_id]
    if test.path in patch.unreadable:
        return "its file can't be read"
    if test.unconfirmed_reason and not run:
        return test.unconfirmed_reason
    silence = patch.head.forms.silence(test)
    return silence.reason if silence else None
