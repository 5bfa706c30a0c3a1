"""The outcome of one audit, as plain data. `--format json` prints exactly this."""

from typing import Literal, get_args

from msgspec import Struct

from auditor.engine.finding import Finding, SourceLine
from auditor.engine.obstacle import Obstacle
from auditor.engine.run_summary import RunSummary

Verdict = Literal["blocked", "void", "unproven", "approved", "no-change", "proven", "guarded"]
Bucket = Literal["A", "B", "C", "D"]
Evidence = Literal["proven", "guarded", "self-graded", "untested"]  # strongest first
EVIDENCE_LEVELS: tuple[Evidence, ...] = get_args(Evidence)


class TestRow(Struct, frozen=True, kw_only=True):
    id: str
    bucket: Bucket
    votes: bool
    reason: str
    reaches_change: bool = False
    frozen: bool = False


class SymbolRow(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    evidence: Evidence
    change: Literal["added", "changed", "deleted"] = "changed"
    voters: int | None = None  # None: not counted, as `history` needs only one
    chain: tuple[str, ...] = ()  # from its best test down to the symbol


class BreakRow(Struct, frozen=True, kw_only=True):
    """One way in which `verify` made a statement wrong."""

    line: int
    original: str
    broken: str  # empty if it was left out


class StatementRow(Struct, frozen=True, kw_only=True):
    symbol: str
    path: str
    line: int  # where it starts: at head, or on the base if it was deleted; 0 for a data file
    change: Literal["added", "changed", "deleted"]
    evidence: Evidence
    measured: bool  # by breaking it, rather than inferred
    reason: str
    text: str = ""  # its first line, without indentation
    lines: tuple[SourceLine, ...] = ()  # a few of its lines; of an edited one, the first and those that are new
    test: str | None = None  # the test that best shows its evidence
    unnoticed: tuple[BreakRow, ...] = ()  # breaks that the tests let pass


class PropertyRow(Struct, frozen=True, kw_only=True):
    id: str
    votes: bool
    verdict: str | None = None  # set by `verify`
    bits: int = 0
    path: str = ""
    author: str = ""
    reason: str = ""
    seal: Literal["intact", "stale", "none"] = "none"
    fixture_set: str | None = None


class FreezeRow(Struct, frozen=True, kw_only=True):
    test: str
    path: str
    state: Literal["active", "expired", "released", "incomplete"]
    until: str | None = None
    predates_patch: bool = True


class Report(Struct, frozen=True, kw_only=True):
    schema: str = "provenance-auditor/report/v1"
    base: str | None = None
    head: str | None = None
    target: str | None = None  # its name
    target_commit: str | None = None  # where the records were read
    uncommitted: bool = False
    staged: bool = False  # the pre-commit hook, which judges only the records
    verdict: Verdict
    exit_status: int
    require: str = "guarded"
    processes: tuple[str, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    tests: tuple[TestRow, ...] = ()
    symbols: tuple[SymbolRow, ...] = ()
    statements: tuple[StatementRow, ...] = ()
    findings: tuple[Finding, ...] = ()
    properties: tuple[PropertyRow, ...] = ()
    freezes: tuple[FreezeRow, ...] = ()
    not_audited: tuple[str, ...] = ()
    run: RunSummary | None = None  # set by `verify`
