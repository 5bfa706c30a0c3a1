"""The report for a terminal: the verdict and what to do, the findings with their evidence, then the buckets."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.engine.finding import Finding
from auditor.engine.result import Obstacle, Report
from auditor.report import wording
from auditor.report.console import COLOURS, diff, paint, paragraph, table
from auditor.report.runs import PROBE_HEADERS, describe_run, probe_rows
from auditor.report.wording import count, some

# A huge patch stays readable. The JSON report has no limits.
FINDINGS_PER_RULE = 5
NOTES_PER_RULE = 2
EXCERPT_LINES = 8
TABLE_ROWS = 8


def render(report: Report) -> str:
    sections = [
        list(_verdict(report)),
        *(list(_obstacle(obstacle)) for obstacle in report.obstacles),
        *_findings(report.findings),
        _symbols(report),
        table(PROBE_HEADERS, probe_rows(report), 2 * TABLE_ROWS),
        [line for sentence in describe_run(report) for line in paragraph(sentence)],
        _buckets(report),
        list(_footer(report)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _verdict(report: Report) -> Iterator[str]:
    word = paint(report.verdict.upper(), COLOURS[report.verdict], bold=True)
    yield word + paint(f": {wording.meaning(report)}.", bold=True)
    if report.head:
        yield from paragraph(wording.next_step(report))
        yield from paragraph(wording.scope(report), dim=True)


def _obstacle(obstacle: Obstacle) -> Iterator[str]:
    yield from paragraph(obstacle.problem, label="error: ", colour="red")
    if obstacle.path and obstacle.path not in obstacle.problem:
        yield from paragraph(obstacle.path, label="  --> ", colour="blue")
    yield from paragraph(obstacle.remedy, label=" help: ", colour="cyan")


def _findings(findings: Sequence[Finding]) -> Iterator[list[str]]:
    seen: Counter[str] = Counter()
    hidden: Counter[str] = Counter()
    brief: list[str] = []
    for finding in wording.by_urgency(findings):
        title = f"{wording.standing(finding)}[{finding.rule}]"
        seen[title] += 1
        if seen[title] > (FINDINGS_PER_RULE if wording.is_open(finding) else NOTES_PER_RULE):
            hidden[title] += 1
        elif wording.is_open(finding):
            yield list(_in_full(finding, title))
        else:
            where = f" ({wording.place(finding.path, finding.line)})" if finding.path else ""
            brief += paragraph(finding.message + where, label=f"{title}: ", colour="cyan", indent=4)
    yield brief
    if hidden:
        rest = ", ".join(f"{number:,} more {title}" for title, number in hidden.items())
        yield paragraph(f"Not shown: {rest}. `--format json` lists them all.", dim=True)


def _in_full(finding: Finding, title: str) -> Iterator[str]:
    yield from paragraph(finding.message, label=f"{title}: ", colour=COLOURS[finding.severity], indent=4)
    if finding.path:
        field = f", field {finding.field}" if finding.field else ""
        yield from paragraph(wording.place(finding.path, finding.line) + field, label="  --> ", colour="blue")
    yield from diff(wording.diff_lines(finding, EXCERPT_LINES), "   ")
    yield from (paint(f"   | {line}") for line in wording.clipped_lines("\n".join(finding.evidence), 2 * EXCERPT_LINES))
    said = " ".join([finding.message, *finding.evidence])
    if any(test not in said for test in finding.tests):
        yield from paragraph(some(finding.tests, 3), label="   = tests: ", colour="blue")
    yield from paragraph(finding.remedy, label="   = help: ", colour="blue")
    yield from paragraph(finding.fingerprint, label="   = fingerprint: ", colour="blue", dim=True)


def _symbols(report: Report) -> list[str]:
    symbols = wording.weakest_first(report.symbols)
    rows = [(symbol.id, symbol.change, symbol.evidence, symbol.voters or 0) for symbol in symbols[:TABLE_ROWS]]
    lines = table(("symbol", "change", "evidence", "voters"), rows)
    if rest := Counter(symbol.evidence for symbol in symbols[TABLE_ROWS:]):
        lines.append(paint("and " + ", ".join(f"{number:,} more {kind}" for kind, number in rest.items()), dim=True))
    return lines


def _buckets(report: Report) -> list[str]:
    return table(wording.BUCKET_HEADERS, wording.bucket_rows(report)) if report.tests else []


def _footer(report: Report) -> Iterator[str]:
    if frozen := [row.test for row in report.freezes if row.state == "active"]:
        yield from paragraph(f"Frozen, so not voting: {some(frozen, 3)}.", dim=True)
    if incomplete := [row.test for row in report.freezes if row.state == "incomplete"]:
        yield from paragraph(f"Incomplete freezes, with no date or no commit: {some(incomplete, 3)}.", dim=True)
    if report.not_audited:
        files = count(len(report.not_audited), "file")
        yield from paragraph(f"Not audited ({files}): {some(report.not_audited, 3)}.", dim=True)
    if any(map(wording.is_open, report.findings)):
        yield from paragraph("Learn more: `auditor explain RULE`, `auditor why TEST_OR_SYMBOL`.", dim=True)
        yield from paragraph("To approve: `auditor approve`, or `--approve FINGERPRINT` in the CI job.", dim=True)
