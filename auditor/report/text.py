"""The report for a terminal: the verdict and what to do, the findings with their evidence, then the buckets."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import Report
from auditor.report import excerpts, wording
from auditor.report.console import COLOURS, diff, paint, paragraph, screen, table
from auditor.report.runs import PROBE_HEADERS, describe_run, probe_rows
from auditor.report.safe import printable_lines
from auditor.report.wording import some


class Limits(NamedTuple):
    findings: int = 5  # of one rule
    notes: int = 6  # and approved findings
    lines: int = 8  # of one excerpt
    rows: int = 8
    names: int = 3
    notes_in_full: bool = False


SCREEN_LINES = 24
TIGHTER = (Limits(notes=3, rows=3), Limits(notes=2, rows=0), Limits(notes=1, rows=0), Limits(notes=0, rows=0, names=1))


def render(report: Report) -> str:
    """A huge patch stays readable, and one that needs nothing done fits one screen."""
    page = render_within(report, Limits())
    for limits in TIGHTER:
        if report.exit_status == 0 and report.run is None and page.count("\n") > SCREEN_LINES:
            page = render_within(report, limits)
    return page


def render_within(report: Report, limits: Limits) -> str:
    return screen(
        _verdict(report),
        *map(_obstacle, report.obstacles),
        *_findings(report.findings, limits),
        _symbols(report, limits.rows),
        table(PROBE_HEADERS, probe_rows(report), 2 * limits.rows),
        (line for sentence in describe_run(report) for line in paragraph(sentence)),
        table(wording.BUCKET_HEADERS, wording.bucket_rows(report)),
        (line for sentence in _footer(report, limits.names) for line in paragraph(sentence, dim=True)),
    )


def _verdict(report: Report) -> Iterator[str]:
    word = paint(report.verdict.upper(), COLOURS[report.verdict], bold=True)
    yield word + paint(f": {wording.meaning(report)}.", bold=True)
    if report.head and (report.findings or not report.staged):  # The hook runs at every commit.
        yield from paragraph(wording.next_step(report))
        yield from paragraph(wording.scope(report), dim=True)


def _obstacle(obstacle: Obstacle) -> Iterator[str]:
    problem, *output = printable_lines(obstacle.problem)
    yield from paragraph(problem, label="error: ", colour="red")
    yield from (paint(f"     | {wording.clip(line, wording.LONGEST_LINE)}") for line in output)
    if obstacle.path and obstacle.path not in obstacle.problem:
        yield from paragraph(obstacle.path, label="  --> ", colour="blue")
    yield from paragraph(obstacle.remedy, label=" help: ", colour="cyan")


def _findings(findings: Sequence[Finding], limits: Limits) -> Iterator[list[str]]:
    shown: Counter[str] = Counter()
    hidden: Counter[str] = Counter()
    notes: list[list[str]] = []
    for finding in wording.by_urgency(findings):
        title = f"{wording.standing(finding)}[{finding.rule}]"
        in_full = wording.is_open(finding) or limits.notes_in_full
        if shown[title] >= limits.findings or (not in_full and len(notes) >= limits.notes):
            hidden[title] += 1
            continue
        shown[title] += 1
        if in_full:
            yield list(_in_full(finding, title, limits))
        else:
            named = not finding.path or finding.path in finding.message
            where = "" if named else f" ({wording.place(finding.path, finding.line)})"
            notes.append(paragraph(finding.message + where, label=f"{title}: ", colour="cyan", indent=4))
    if hidden:
        notes.append(paragraph(f"Not shown: {wording.counted(hidden)}. See `--format full`.", dim=True))
    yield [line for note in notes for line in note]


def _in_full(finding: Finding, title: str, limits: Limits) -> Iterator[str]:
    yield from paragraph(finding.message, label=f"{title}: ", colour=COLOURS[wording.standing(finding)], indent=4)
    if finding.path:
        field = f", field {finding.field}" if finding.field else ""
        yield from paragraph(wording.place(finding.path, finding.line) + field, label="  --> ", colour="blue")
    yield from diff(excerpts.diff_lines(finding, limits.lines), "   ")
    evidence = excerpts.evidence_lines(finding, 2 * limits.lines)
    yield from (paint(f"   | {line}") for line in evidence)
    if wording.names_more_tests(finding, evidence):
        yield from paragraph(
            some(finding.tests, limits.names), label="   = tests: ", colour="blue", longest=sys.maxsize
        )
    yield from paragraph(finding.remedy, label="   = help: ", colour="blue")
    if finding.severity != "note":
        yield from paragraph(finding.fingerprint, label="   = fingerprint: ", colour="blue", dim=True)


def _symbols(report: Report, limit: int) -> Iterator[str]:
    symbols = wording.weakest_first(report.symbols)
    rows = [(symbol.id, symbol.change, symbol.evidence, symbol.voters or 0) for symbol in symbols[:limit]]
    yield from table(("symbol", "change", "evidence", "voters"), rows)
    if rest := symbols[limit:]:
        yield paint(f"{'The other' if rows else 'Changed'} symbols: {wording.evidence_tally(rest)}.", dim=bool(rows))


def _footer(report: Report, names: int) -> Iterator[str]:
    if frozen := [row.test for row in report.freezes if row.state == "active"]:
        yield f"Frozen, so not voting: {some(frozen, names)}."
    if incomplete := [row.test for row in report.freezes if row.state == "incomplete"]:
        yield f"Incomplete freezes, with no date or no commit: {some(incomplete, names)}."
    if report.not_audited:
        yield f"Not audited: {some(report.not_audited, names)}."
    if report.exit_status and (first := next(filter(wording.is_open, report.findings), None)):
        yield f"Learn more: `auditor explain {first.rule}`, `auditor why TEST_OR_SYMBOL`."
        yield "To approve: `auditor approve`, or `--approve FINGERPRINT` in the CI job."
