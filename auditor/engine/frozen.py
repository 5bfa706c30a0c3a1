"""The target's freezes, as they bear on the patch's tests."""

from auditor.collect.suite import Suite
from auditor.engine.diff import Diff
from auditor.engine.lineage import successors
from auditor.engine.record_edits import freeze_edits
from auditor.engine.result import FreezeRow
from auditor.git.failures import ShallowHistory
from auditor.records.freezes.freezes import Freeze
from auditor.records.ledgers.coverage import coverage_of
from auditor.records.ledgers.validation import is_on_target
from auditor.records.records import Records


def frozen_tests(diff: Diff) -> dict[str, str]:
    """Each frozen test at head, with the reason why it doesn't vote."""
    holding = [freeze for freeze in diff.records.freezes if freeze.holds(diff.options.today)]
    return {test: _reason(freeze) for freeze in holding for test in tests_frozen_by(diff, freeze)}


def tests_frozen_by(diff: Diff, freeze: Freeze) -> frozenset[str]:
    """The tests at head that one of the target's freezes is about."""
    return successors(diff, tests_named_by(freeze, diff.records, diff.target))


def tests_named_by(freeze: Freeze, records: Records, suite: Suite) -> frozenset[str]:
    if not freeze.from_ledger:
        return frozenset({freeze.test})
    return coverage_of(suite).of(next(file for file in records.ledgers if file.path == freeze.path))


def freeze_rows(diff: Diff) -> list[FreezeRow]:
    added = dict.fromkeys(edit.after for edit in freeze_edits(diff) if edit.widens)
    return [
        FreezeRow(
            test=freeze.subject,
            path=freeze.path,
            state=freeze.state(diff.options.today),
            until=freeze.entry.freeze_until.isoformat() if freeze.entry.freeze_until else None,
            predates_patch=freeze not in added and seen_on_target(diff, freeze) is True,
        )
        for freeze in (*diff.records.freezes, *added)
    ]


def seen_on_target(diff: Diff, freeze: Freeze) -> bool | None:
    """Whether the flake was first seen in the target's history; None if the freeze or a shallow clone doesn't say."""
    sha = freeze.entry.first_seen_sha
    try:
        return None if sha is None else is_on_target(diff.repo, sha, diff.revisions.target.commit)
    except ShallowHistory:
        return None


def names_commit_off_target(diff: Diff, freeze: Freeze) -> bool:
    """Whether its `first_seen_sha` is outside the target's history. Raises ShallowHistory if the clone can't tell."""
    sha = freeze.entry.first_seen_sha
    if not sha:
        return False
    return not is_on_target(diff.repo, sha, diff.revisions.target.commit)


def seen_in_patch(diff: Diff, freeze: Freeze) -> bool:
    """Whether the flake was first seen on one of the patch's own commits."""
    first_seen = diff.repo.find_sha(freeze.entry.first_seen_sha or "")
    return any(commit.id == first_seen for commit in diff.revisions.commits)


def _reason(freeze: Freeze) -> str:
    entry = freeze.entry
    until = f"until {entry.freeze_until}" if entry.freeze_until else "with no end date"
    return f"frozen {until} in {freeze.path}" + (f": {entry.reason}" if entry.reason else "")
