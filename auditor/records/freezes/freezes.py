"""Freezes: flaky tests that neither vote nor block for a while."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from auditor.records.ledgers.ledger import Day, LedgerFile, Sha, plain_test_id
from auditor.records.reading import Problem, misspelt, parse_object, quoted_strings, salvage

FREEZE_FILE = "flake_ledger.json"
MAX_FREEZE_DAYS = 90

State = Literal["active", "expired", "released", "incomplete"]
Moment = Annotated[datetime, Meta(tz=True, description="a time with its zone, such as 2030-01-31T09:00:00Z.")]


class FreezeEntry(Struct, frozen=True, kw_only=True):
    """Why one test is frozen, and until when."""

    reason: str = ""
    first_seen_sha: Sha | None = None
    freeze_until: Day | None = None
    stable_runs: Annotated[int, Meta(ge=0)] = 0
    repeat_required: Annotated[int, Meta(ge=0)] | None = None
    frozen_at: Moment | None = None  # only later runs count toward release


class Freeze(Struct, frozen=True, kw_only=True):
    subject: str  # a test id as written, or the property id for a ledger's flake_policy
    path: str
    entry: FreezeEntry
    problems: tuple[Problem, ...] = ()

    @property
    def from_ledger(self) -> bool:
        return self.path != FREEZE_FILE

    @property
    def test(self) -> str:
        return plain_test_id(self.subject)

    def field(self, name: str) -> str:
        return f"flake_policy.{name}" if self.from_ledger else name

    def seen_elsewhere(self) -> Problem:
        return Problem(
            self.field("first_seen_sha"),
            f"{self.subject} is said to have first flaked at {self.entry.first_seen_sha}, which is not on the target.",
            "Remove the freeze, and fix the failure. `auditor flake freeze` takes the commit from runs on the target.",
        )

    def state(self, today: date) -> State:
        entry = self.entry
        if entry.freeze_until is not None and today >= entry.freeze_until:
            return "expired"
        if entry.repeat_required and entry.stable_runs >= entry.repeat_required:
            return "released"
        return "active" if entry.freeze_until and entry.first_seen_sha else "incomplete"

    def holds(self, today: date) -> bool:
        """Whether it withholds a vote. An incomplete one does, since a record may always take a vote away."""
        return self.state(today) in ("active", "incomplete")


class FreezeFile(Struct, frozen=True):
    freezes: tuple[Freeze, ...] = ()
    problems: tuple[Problem, ...] = ()  # of the whole file; each freeze carries its own
    named: tuple[str, ...] = ()  # the tests that a file with problems still names


def read_freezes(data: bytes) -> FreezeFile:
    members, problems = parse_object(data)
    freezes = tuple(_freeze(test, entry) for test, entry in (members or {}).items() if test != "$schema")
    named = [plain_test_id(text) for text in quoted_strings(data) if "::" in text] if problems else []
    return FreezeFile(freezes, tuple(problems), tuple(named))


def freeze_of(file: LedgerFile) -> Freeze | None:
    """A ledger's `flake_policy` as a freeze, if it allows one."""
    policy = file.ledger.flake_policy
    if policy is None or not policy.allow_freeze:
        return None
    entry = FreezeEntry(first_seen_sha=policy.first_seen_sha, freeze_until=policy.freeze_until)
    return Freeze(subject=file.id, path=file.path, entry=entry)


def _freeze(test: str, members: object) -> Freeze:
    if isinstance(members, dict):
        entry, problems = salvage(members, FreezeEntry)
        problems += misspelt(members, FreezeEntry)
    else:
        entry, problems = FreezeEntry(), [Problem(None, "the entry is not an object.", "Use `auditor flake freeze`.")]
    named = tuple(replace(problem, message=f"for {test}, {problem.message}") for problem in problems)
    return Freeze(subject=test, path=FREEZE_FILE, entry=entry, problems=named)
