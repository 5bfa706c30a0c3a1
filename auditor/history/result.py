"""The outcome of `auditor history`, as plain data. `--format json` prints exactly this."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from auditor.engine.finding import Finding, Severity
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import Evidence, StatementRow, SymbolRow, Verdict

Unit = Literal["pr", "commit"]
UNMARKED = "unknown"  # stands for the agent of a change whose commits name none
STOPPED: tuple[Verdict, ...] = ("blocked", "unproven")

# "tidied" is an edit that keeps the test's meaning. "support" is a change to a fixture, helper or file that it uses.
EventKind = Literal["born", "moved", "tidied", "changed", "support", "weakened"]
OpenKind = Literal["skip-not-lifted", "check-not-restored", "freeze-overdue", "self-graded-code"]


class LostCheck(Struct, frozen=True, kw_only=True):
    """What a finding means for one of its tests."""

    test: str  # its id on the base
    finding: str  # the finding's fingerprint
    rule: str
    severity: Severity
    detail: str  # completes a sentence about the test
    path: str  # of the edit, which may be in a fixture or helper
    line: int | None = None
    check: str | None = None  # the lost assertions, or the whole of a removed test, as they were written
    before: str | None = None  # the edit
    after: str | None = None

    @property
    def message(self) -> str:
        return f"{self.test} {self.detail}."


class Change(Struct, frozen=True, kw_only=True):
    base: str | None  # None for a root commit, and at the edge of a shallow clone
    head: str  # the commit that landed it: `auditor check --base BASE --head HEAD` gives the same answer
    date: datetime
    author: str
    subject: str
    pull_request: int | None = None
    agents: tuple[str, ...] = ()  # products, such as "Claude"
    processes: tuple[str, ...] = ()  # products with their sessions, and labels
    folders: tuple[str, ...] = ()  # where production code or tests changed
    production_folders: tuple[str, ...] = ()
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    losses: tuple[LostCheck, ...] = ()
    symbols: tuple[SymbolRow, ...] = ()
    statements: tuple[StatementRow, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    remarks: tuple[str, ...] = ()  # what was unusual, such as an octopus merge

    @property
    def counts_in_shares(self) -> bool:
        """A change to docs can't be stopped and a void one wasn't judged, so either would flatter a share."""
        return bool(self.folders) and self.verdict != "void"


class LifeEvent(Struct, frozen=True, kw_only=True):
    """Something that a change did to a test."""

    commit: str  # a Change.head
    date: datetime
    author: str
    agents: tuple[str, ...] = ()
    detail: str = ""
    kind: EventKind | None = None  # None where the subject is not a test
    through: tuple[str, ...] = ()  # the fixtures, helpers, constants or files by which it reached the test
    loss: LostCheck | None = None


class Lineage(Struct, frozen=True, kw_only=True):
    """One of today's tests, followed back through renames and moves."""

    id: str
    born: LifeEvent | None = None  # None: it is older than the walk
    born_with_code: bool | None = None  # it arrived with a change to production code that it reaches
    last_changed: LifeEvent | None = None  # the latest edit to its own code that changed its meaning
    last_edited: LifeEvent | None = None  # the latest edit to its own code, tidying included
    last_support_change: LifeEvent | None = None  # the latest change to its meaning that left its own code alone
    weakened: tuple[LifeEvent, ...] = ()  # oldest first
    former_ids: tuple[str, ...] = ()
    events: tuple[LifeEvent, ...] = ()  # all of them, oldest first


class OpenItem(Struct, frozen=True, kw_only=True):
    """Something that a change left behind, and that is still so today."""

    kind: OpenKind
    subject: str  # a test id or a symbol
    path: str
    line: int | None = None  # today. None for a test that is gone
    detail: str
    remedy: str
    since: LifeEvent | None = None  # None: it is older than the walk
    reason: str | None = None  # the one that a skip or a freeze gives
    tests: tuple[str, ...] = ()  # for self-graded code, all that reach it


class WeakStatement(Struct, frozen=True, kw_only=True):
    """A statement of today's code behind which no independent test stood when it was written."""

    symbol: str
    line: int  # today; 0 for a data file
    text: str
    evidence: Evidence
    reason: str
    commit: str  # a Change.head


class FileEvidence(Struct, frozen=True, kw_only=True):
    path: str
    statements: int  # those that the walk's changes wrote, and that are still there
    weak: tuple[WeakStatement, ...]


class FolderEvidence(Struct, frozen=True, kw_only=True):
    name: str
    statements: int
    self_graded: int
    untested: int
    files: tuple[FileEvidence, ...]  # those with weak statements, the most first


class VerdictTally(Struct, frozen=True, kw_only=True):
    """The changes of one month, agent, folder or rule."""

    name: str
    changes: int
    verdicts: dict[Verdict, int]  # only those that occur
    code_changes: int = 0  # those to production code or tests, unless void. Shares are of these
    stopped: int = 0  # of those, the blocked and unproven


class Direction(Struct, frozen=True, kw_only=True):
    """The older half of the changes to production code or tests, against the newer."""

    answer: Literal["better", "worse", "level", "unknown"]  # "unknown" if there are too few
    earlier: VerdictTally
    later: VerdictTally


class Trends(Struct, frozen=True, kw_only=True):
    total: VerdictTally
    direction: Direction
    by_month: tuple[VerdictTally, ...] = ()  # "2026-03", oldest first; the others have the most changes first
    by_agent: tuple[VerdictTally, ...] = ()
    by_folder: tuple[VerdictTally, ...] = ()
    by_production_folder: tuple[VerdictTally, ...] = ()
    by_rule: tuple[VerdictTally, ...] = ()  # changes in which the rule gave an error or a warning


class History(Struct, frozen=True, kw_only=True):
    schema: str = "provenance-auditor/history/v1"
    repository: str  # its folder's name
    range: str
    tip: str  # the commit that counts as today
    unit: Unit
    changes: tuple[Change, ...]  # newest first
    trends: Trends
    tests: tuple[Lineage, ...] = ()
    open: tuple[OpenItem, ...] = ()
    own_word: tuple[FolderEvidence, ...] = ()  # the most weak statements first
