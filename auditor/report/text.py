"""The report for a terminal: the verdict, what to fix, what to read, and then as much as there is room for."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import Report
from auditor.report import excerpts, listing, summary, wording
from auditor.report.console import COLOURS, diff, paint, paragraph, screen, table
from auditor.report.runs import PROBE_HEADERS, describe_run, probe_rows
from auditor.report.safe import printable_lines
from auditor.report.wording import some


class Limits(NamedTuple):
    findings: int = 5  # of one rule
    notes: int = 6  # and approved findings
    lines: int = 12  # of one excerpt
    other_lines: int = 12  # changed lines that no open finding shows
    rows: int = 16
    names: int = 3
    short_names: bool = False  # without their modules and files, since the paths are shown
    terse: bool = False  # without blank lines, further tests' names, or advice on how to review
    in_full: bool = False


SCREEN_LINES = 24
TALL_SCREEN_LINES = 40
PLACES_LISTED = 3
# These show as many open findings as ever, with enough of each excerpt to judge it by.
COMPACT = (
    Limits(),
    Limits(notes=3, other_lines=6),
    Limits(notes=2, other_lines=0, short_names=True),
    Limits(notes=0, other_lines=0, names=1, short_names=True),
    Limits(notes=0, lines=8, other_lines=0, names=1, short_names=True),
    Limits(notes=0, lines=6, other_lines=0, names=1, short_names=True),
    *(Limits(notes=0, lines=lines, other_lines=0, names=1, short_names=True, terse=True) for lines in (8, 6, 5)),
)
CUT_SHORT = tuple(
    COMPACT[-1]._replace(findings=findings, lines=lines) for findings, lines in ((3, 5), (2, 5), (1, 5), (1, 4))
)


def render(report: Report) -> str:
    """Notes and excerpts give way until it fits one screen, or else a tall one. Each open rule keeps a finding."""
    page_within = cache(partial(render_within, report))
    attempts = [(limits, TALL_SCREEN_LINES) for limits in (*COMPACT, *CUT_SHORT)]
    if not report.run:  # What a run showed takes room, and is worth it.
        attempts = [*((limits, SCREEN_LINES) for limits in COMPACT), *attempts]
    fitting = (limits for limits, height in attempts if page_within(limits).count("\n") <= height)
    return page_within(next(fitting, CUT_SHORT[-1]))


def render_within(report: Report, limits: Limits) -> str:
    sections: list[Iterable[str]] = [_verdict(report), *map(_obstacle, report.obstacles)]
    for heading, findings in summary.to_do(report):
        first, *others = _open_findings(findings, report, limits)
        sections += [[paint(f"{heading}:", bold=True), *first], *others]
    notes = [finding for finding in wording.by_urgency(report.findings) if not wording.is_open(finding)]
    is_stopped = bool(summary.to_do(report))
    sections += (
        *_notes(notes, report, limits),
        _other_lines(report, limits.other_lines) if limits.in_full or report.run or not is_stopped else (),
        table(PROBE_HEADERS, probe_rows(report), limits.rows),
        *(_tables(report) if limits.in_full else ()),
        _footer(report, () if limits.in_full else notes[limits.notes :], limits.names),
    )
    return screen(chain.from_iterable(sections)) if limits.terse else screen(*sections)


def _verdict(report: Report) -> Iterator[str]:
    label = f"{summary.label(report).upper()}: "
    yield from paragraph(summary.outcome(report), label=label, indent=0, colour=COLOURS[report.verdict])
    if report.head and (report.findings or not report.staged):  # The hook runs at every commit.
        if report.exit_status != 1 or not summary.to_do(report):
            yield from paragraph(summary.next_step(report))
        yield from paragraph(summary.scope(report), dim=True)


def _obstacle(obstacle: Obstacle) -> Iterator[str]:
    problem, *output = printable_lines(obstacle.problem)
    yield from paragraph(problem, label="error: ", colour="red")
    yield from (paint(f"     | {wording.clip(line, wording.LONGEST_LINE)}") for line in output)
    if obstacle.path and obstacle.path not in obstacle.problem:
        yield from paragraph(obstacle.path, label="  --> ", colour="blue")
    yield from paragraph(obstacle.remedy, label=" help: ", colour="cyan")


def _title(finding: Finding) -> str:
    return f"{wording.standing(finding)}[{finding.rule}]"


def _open_findings(findings: Sequence[Finding], report: Report, limits: Limits) -> Iterator[list[str]]:
    by_title: dict[str, list[Finding]] = {}
    for finding in findings:
        by_title.setdefault(_title(finding), []).append(finding)
    remedies = set()
    for alike in by_title.values():
        shown, rest = alike[: limits.findings], alike[limits.findings :]
        for finding in shown:
            needs_help = finding.remedy not in remedies and not (limits.terse and finding.action == "review")
            lines = list(_in_full(finding, report, limits, with_help=limits.in_full or needs_help))
            remedies.add(finding.remedy)
            yield lines + _more_like_it(rest) if rest and finding is shown[-1] else lines


def _more_like_it(findings: Sequence[Finding]) -> list[str]:
    places = dict.fromkeys(wording.place(wording.file_of(finding), finding.line) for finding in findings)
    label = f"   = {len(findings):,} more like it: "
    return paragraph(some(list(places), PLACES_LISTED), label=label, colour="blue", indent=5)


def _notes(notes: Sequence[Finding], report: Report, limits: Limits) -> list[list[str]]:
    if limits.in_full:
        return [list(_in_full(note, report, limits, with_help=True)) for note in notes]
    return [[line for note in notes[: limits.notes] for line in _in_brief(note)]]


def _in_brief(finding: Finding) -> list[str]:
    named = not finding.path or finding.path in finding.message
    where = "" if named else f" ({wording.place(finding.path, finding.line)})"
    return paragraph(finding.message + where, label=f"{_title(finding)}: ", colour="cyan", indent=4)


def _in_full(finding: Finding, report: Report, limits: Limits, with_help: bool) -> Iterator[str]:
    message = finding.message
    if limits.short_names:
        message = wording.without_modules(message, report.symbols).replace(f"{finding.path}::", "")
    colour = COLOURS[wording.standing(finding)]
    yield from paragraph(message, label=f"{_title(finding)}: ", colour=colour, indent=4)
    yield from paragraph(_location(finding), label="  --> ", colour="blue")
    yield from diff(excerpts.diff_lines(finding, limits.lines), "   ")
    yield from diff(excerpts.source_lines(finding, report.statements, limits.lines), "   ")
    evidence = excerpts.evidence_lines(finding, limits.lines)
    yield from (paint(f"   | {line}") for line in evidence)
    others = wording.unnamed_tests(finding, evidence)
    names_a_test = bool(finding.assertions) or (limits.terse and len(others) < len(finding.tests))
    if others and (limits.in_full or not names_a_test):
        label = "   = also: " if len(others) < len(finding.tests) else "   = tests: "
        yield from paragraph(some(others, limits.names), label=label, colour="blue", longest=sys.maxsize)
    if with_help:
        yield from paragraph(finding.remedy, label="   = help: ", colour="blue")


def _location(finding: Finding) -> str:
    parts = [wording.place(finding.path, finding.line)]
    if finding.field:
        parts.append(f"field {finding.field}")
    if finding.severity != "note":
        parts.append(f"fingerprint {finding.fingerprint}")
    return ", ".join(filter(None, parts))


def _other_lines(report: Report, limit: int) -> list[str]:
    rows = summary.other_statements(report)
    if not (rows and limit):
        return []
    heading = "Changed lines:" if len(rows) == len(report.statements) else "Other changed lines:"
    return [paint(heading, bold=True), *diff(listing.changed_lines(rows, limit), "   ")]


def _tables(report: Report) -> Iterator[list[str]]:
    rows = [(row.id, row.change, row.evidence, row.voters or 0) for row in wording.weakest_first(report.symbols)]
    yield table(("symbol", "change", "evidence", "voters"), rows)
    yield table(wording.BUCKET_HEADERS, wording.bucket_rows(report))


def _footer(report: Report, hidden_notes: Sequence[Finding], names: int) -> Iterator[str]:
    totals = [*summary.totals(report), *summary.left_aside(report, names)]
    if hidden := Counter(map(_title, hidden_notes)):
        totals.append(f"Not shown: {wording.counted(hidden)}.")
    sentences = [*describe_run(report), " ".join(totals)]
    if report.exit_status and (first := next(filter(wording.is_open, report.findings), None)):
        sentences.append(f"More: `--format full`, `auditor explain {first.rule}`. To sign: `auditor approve`.")
    elif hidden:
        sentences.append("More: `--format full`.")
    for sentence in filter(None, sentences):
        yield from paragraph(sentence, dim=True)
