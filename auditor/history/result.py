"""The outcome of `auditor history`, as plain data. `--format json` prints exactly this."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import SymbolRow, Verdict

Unit = Literal["pr", "commit"]
UNMARKED = "unknown"  # stands for the agent of a change whose commits name none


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
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    symbols: tuple[SymbolRow, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    remarks: tuple[str, ...] = ()  # what was unusual, such as an octopus merge


class LifeEvent(Struct, frozen=True, kw_only=True):
    """Something that a change did to a test."""

    commit: str  # a Change.head
    date: datetime
    author: str
    agents: tuple[str, ...] = ()
    detail: str = ""


class Lineage(Struct, frozen=True, kw_only=True):
    """One of today's tests, followed back through renames and moves."""

    id: str
    born: LifeEvent | None = None  # None: it is older than the walk
    born_with_code: bool | None = None  # it arrived with a change to production code that it reaches
    last_changed: LifeEvent | None = None  # the latest change to its meaning after its birth
    weakened: tuple[LifeEvent, ...] = ()  # oldest first
    former_ids: tuple[str, ...] = ()


class OpenItem(Struct, frozen=True, kw_only=True):
    """Something that a change left behind, and that is still so today."""

    kind: Literal["skip-not-lifted", "check-not-restored", "freeze-overdue", "self-graded-code"]
    subject: str  # a test id or a symbol
    path: str
    detail: str
    since: LifeEvent | None = None


class VerdictTally(Struct, frozen=True, kw_only=True):
    """The changes of one month, agent, folder or rule."""

    name: str
    changes: int
    verdicts: dict[Verdict, int]  # only those that occur


class Trends(Struct, frozen=True, kw_only=True):
    total: VerdictTally
    by_month: tuple[VerdictTally, ...] = ()  # "2026-03", oldest first; the others have the most changes first
    by_agent: tuple[VerdictTally, ...] = ()
    by_folder: tuple[VerdictTally, ...] = ()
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
