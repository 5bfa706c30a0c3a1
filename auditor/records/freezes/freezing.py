"""Add freezes to the work tree's flake_ledger.json and take them out, on the evidence of recorded runs."""

from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.errors import AuditError
from auditor.project.documents import table
from auditor.records.freezes.flakes import Diagnosis, TrackRecord, track_records
from auditor.records.freezes.freezes import FREEZE_FILE, Freeze
from auditor.records.spelling import suggesting
from auditor.records.worktree import Checkout, editable

_NO_RUNS = TrackRecord([])


class FlakeRow(Struct, frozen=True, kw_only=True):
    test: str  # or a property id, for a ledger's flake_policy
    state: Diagnosis | Literal["frozen", "incomplete", "expired", "releasable"]
    runs: int
    failures: int
    fail_rate: float
    clean_runs: int
    repeat_required: int | None = None
    first_seen_sha: str | None
    freeze_until: date | None = None


class Freezer:
    def __init__(self, checkout: Checkout, today: date) -> None:
        self._checkout = checkout
        self._today = today

    def rows(self) -> list[FlakeRow]:
        """Every freeze, then every other test that has failed on the target."""
        self._members()  # refuses a file that can't be read, which would otherwise look empty
        freezes = self._checkout.records.freezes
        frozen = {freeze.test for freeze in freezes}
        others = [test for test, record in sorted(self._records.items()) if record.failures and test not in frozen]
        return [*(self._row(freeze.test, freeze) for freeze in freezes), *(self._row(test, None) for test in others)]

    def freeze(self, name: str, reason: str, days: int, repeat: int, renew: bool) -> FlakeRow:
        test, members = self._checkout.test_id(name), self._members()
        if missing := self._checkout.validator.unknown_test(test):
            raise AuditError(missing.message, missing.remedy)
        earlier = next((freeze for freeze in self._checkout.records.freeze_file.freezes if freeze.test == test), None)
        if earlier and not renew:
            state = "has an expired freeze" if earlier.state(self._today) == "expired" else "is already frozen"
            raise AuditError(f"{test} {state}.", "Fix or delete the test. If it needs more time, pass --renew.")
        record = self._records.get(test, _NO_RUNS)
        self._insist_on_flakiness(test, record)
        key, until = earlier.subject if earlier else test, self._today + timedelta(days)
        members[key] = table(members, key) | {
            "reason": reason,
            "first_seen_sha": record.first_seen,
            "freeze_until": until.isoformat(),
            "stable_runs": 0,
            "repeat_required": repeat,
            "frozen_at": datetime.now(UTC).isoformat(),
        }
        self._checkout.save(FREEZE_FILE, members)
        return replace(self._row(test, None), freeze_until=until)

    def release(self, names: tuple[str, ...], force: bool) -> list[str]:
        """Remove the named freezes, or with no names all that have earned it. Returns their subjects."""
        members, freezes = self._members(), self._checkout.records.freezes
        chosen = [self._named(name, force) for name in names]
        chosen = chosen or [freeze for freeze in freezes if self._row(freeze.test, freeze).state == "releasable"]
        for freeze in chosen:
            if freeze.from_ledger:
                ledger = editable(freeze.path, self._checkout.ledger(freeze.path).data)
                ended = {"first_seen_sha": None, "freeze_until": None, "allow_freeze": False}
                ledger["flake_policy"] = table(ledger, "flake_policy") | ended
                self._checkout.save(freeze.path, ledger)
        if lifted := {freeze.subject for freeze in chosen if not freeze.from_ledger}:
            self._checkout.save(FREEZE_FILE, {test: entry for test, entry in members.items() if test not in lifted})
        return [freeze.subject for freeze in chosen]

    def _named(self, name: str, force: bool) -> Freeze:
        freezes = {freeze.test: freeze for freeze in self._checkout.records.freezes}
        test = self._checkout.test_id(name)
        if test not in freezes:
            raise AuditError(
                f"{test} is not frozen.", suggesting(test, freezes, "`auditor flake list` shows those that are.")
            )
        row = self._row(test, freezes[test])
        if not force and row.state not in ("releasable", "expired"):
            needed = f" of the {row.repeat_required} that it needs" if row.repeat_required else ""
            problem = f"{test} has {row.clean_runs} clean runs in a row{needed}."
            raise AuditError(problem, "Record more runs, or pass --force to let it vote now.")
        return freezes[test]

    def _insist_on_flakiness(self, test: str, record: TrackRecord) -> None:
        target = self._checkout.target_branch
        if not record.results:
            remedy = "Record runs of the target with `auditor flake record`, or fetch CI's with --remote."
            raise AuditError(f"No run of {test} is recorded on {target}, so nothing shows that it is flaky.", remedy)
        refusals = {
            "clean": (f"has passed all {record.runs} runs", "If it fails only on a patch, fix the patch."),
            "broken": ("is broken, not flaky: it fails steadily", "Fix the test, or the code that it checks."),
            "mended": ("was broken for a while, and has passed ever since", "It needs no freeze."),
        }
        if record.diagnosis in refusals:
            finding, remedy = refusals[record.diagnosis]
            raise AuditError(f"{test} {finding} on {target}.", remedy)

    def _row(self, test: str, freeze: Freeze | None) -> FlakeRow:
        record = self._records.get(test, _NO_RUNS)
        entry = freeze.entry if freeze else None
        clean_runs = record.clean_streak(entry.frozen_at if entry else None)
        return FlakeRow(
            test=test,
            state=self._state(freeze, clean_runs) if freeze else record.diagnosis,
            runs=record.runs,
            failures=len(record.failures),
            fail_rate=round(record.fail_rate, 4),
            clean_runs=clean_runs,
            repeat_required=entry.repeat_required if entry else None,
            first_seen_sha=entry.first_seen_sha if entry else record.first_seen,
            freeze_until=entry.freeze_until if entry else None,
        )

    def _state(self, freeze: Freeze, clean_runs: int) -> Literal["frozen", "incomplete", "expired", "releasable"]:
        state, required = freeze.state(self._today), freeze.entry.repeat_required
        if state == "released" or (required and clean_runs >= required):
            return "releasable"
        return "frozen" if state == "active" else state

    def _members(self) -> dict[str, object]:
        tree = self._checkout.tree
        return editable(FREEZE_FILE, tree.read(FREEZE_FILE)) if FREEZE_FILE in tree.files else {}

    @cached_property
    def _records(self) -> dict[str, TrackRecord]:
        return track_records(self._checkout.repo, self._checkout.target)
