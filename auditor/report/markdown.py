"""The report as Markdown, for a pull request or a step summary."""

from collections.abc import Iterator

from auditor.engine.finding import Finding
from auditor.engine.result import Report
from auditor.records.node_ids import path_of
from auditor.report import excerpts, wording
from auditor.report.markup import code, document, file_link, fitting, folded, prose, remainder, table
from auditor.report.runs import PROBE_HEADERS, describe_run, probe_rows
from auditor.report.safe import markdown_block
from auditor.report.wording import LONGEST_PARAGRAPH, count, some

FINDINGS_BYTES = 24_000
EXCERPT_LINES = 12
UNFOLDED_ROWS = 8


def render(report: Report) -> str:
    lead = f"**{wording.meaning(report).capitalize()}.** {wording.next_step(report)}"
    blocks = [f"## Provenance audit: {report.verdict}", lead]
    problems = (f"- **Void:** {prose(wording.with_remedy(it), LONGEST_PARAGRAPH)}" for it in report.obstacles)
    blocks += fitting(problems, FINDINGS_BYTES // 4)
    if report.head:
        blocks.append(prose(wording.scope(report), LONGEST_PARAGRAPH))
    blocks += [*_findings(report), *_symbols(report), *_run(report)]
    if report.head and not report.staged:
        blocks += [*_ledgers(report), *_seals(report), *_left_out(report), *_freezes(report)]
    if report.not_audited:
        blocks.append(f"Not audited: {some([code(path) for path in report.not_audited], 5)}.")
    return document(blocks)


def _findings(report: Report) -> Iterator[str]:
    if not report.findings:
        return
    findings = wording.by_urgency(report.findings)
    shown = fitting((_finding(finding, report) for finding in findings), FINDINGS_BYTES)
    urgent = sum(map(wording.is_open, findings))
    yield f"### Findings: {wording.tally(findings)}"
    yield from shown[:urgent]
    yield folded("Notes and approved findings", "\n\n".join(shown[urgent:]))
    if len(shown) < len(findings):
        yield remainder(len(findings) - len(shown))


def _finding(finding: Finding, report: Report) -> str:
    title = f"**{wording.standing(finding).capitalize()}** {code(finding.rule)}"
    if finding.path:
        # A file that the patch deleted is still there at the base.
        commit = report.base if finding.before and not (finding.after or finding.line) else report.head
        title += f" in {file_link(finding.path, commit, finding.line)}"
    if finding.field:
        title += f", field {code(finding.field)}"
    blocks = [f"{title}: {prose(finding.message, LONGEST_PARAGRAPH)}"]
    if lines := excerpts.diff_lines(finding, EXCERPT_LINES):
        blocks.append(markdown_block(lines, "diff"))
    if evidence := excerpts.evidence_lines(finding, EXCERPT_LINES):
        blocks.append(markdown_block(evidence, "text"))
    details = []
    if wording.names_more_tests(finding, evidence):
        details.append(f"- Tests: {some([code(test) for test in finding.tests], 5)}")
    if wording.is_open(finding):
        details.append(f"- What to do: {prose(finding.remedy, LONGEST_PARAGRAPH)}")
        details.append(f"- Fingerprint: {code(finding.fingerprint)}")
    return document([*blocks, "\n".join(details)]).rstrip()


def _symbols(report: Report) -> Iterator[str]:
    if not report.symbols:
        return
    rows = [
        (code(row.id), row.change, row.evidence, row.voters or 0, code(row.chain[0]) if row.chain else "")
        for row in wording.weakest_first(report.symbols)
    ]
    listing = table(("Symbol", "Change", "Evidence", "Voters", "Reached from"), rows)
    yield f"### Changed symbols: {wording.evidence_tally(report.symbols)}"
    yield listing if len(rows) <= UNFOLDED_ROWS else folded("Each symbol, weakest first", listing)


def _run(report: Report) -> Iterator[str]:
    if not (sentences := list(describe_run(report))):
        return
    yield "### The run"
    yield "\n".join(f"- {prose(sentence, LONGEST_PARAGRAPH)}" for sentence in sentences)
    rows = [(code(name), *map(prose, rest)) for name, *rest in probe_rows(report)]
    yield table(PROBE_HEADERS, rows)


def _ledgers(report: Report) -> Iterator[str]:
    yield "### Which ledgers vote, and who wrote them?"
    if not report.properties:
        yield "None: there are no ledgers."
        return
    yield f"{sum(row.votes for row in report.properties):,} of {len(report.properties):,} vote."
    rows = [
        (
            code(row.id),
            file_link(row.path, report.target_commit if row.votes else None),
            code(row.author),
            "yes" if row.votes else "**no**",
            prose(f"{row.verdict}: {row.reason}" if row.verdict else row.reason),
        )
        for row in sorted(report.properties, key=lambda row: row.votes)
    ]
    yield table(("Property", "Ledger", "Author", "Votes", "Why"), rows)


def _seals(report: Report) -> Iterator[str]:
    yield "### Do the seals match?"
    sealed = sorted((row for row in report.properties if row.seal != "none"), key=lambda row: row.seal == "intact")
    if stale := sum(row.seal == "stale" for row in sealed):
        yield f"**No:** {stale:,} of {count(len(sealed), 'sealed set')} no longer match."
    else:
        yield "Yes." if sealed else "Nothing is sealed."
    rows = [(code(row.fixture_set or ""), code(row.path), row.seal) for row in sealed]
    yield table(("Fixture set", "Ledger", "Seal"), rows)


def _left_out(report: Report) -> Iterator[str]:
    yield "### Which tests are C or D, and so left out?"
    tests = sorted(wording.left_out(report), key=lambda test: (test.bucket == "C", not test.reaches_change))
    yield f"{len(tests):,} of {len(report.tests):,}." if tests else "None."
    rows = [
        (file_link(path_of(test.id), report.head, label=test.id), test.bucket, prose(test.reason)) for test in tests
    ]
    yield table(("Test", "Bucket", "Why"), rows)
    yield folded("All buckets", table(wording.BUCKET_HEADERS, wording.bucket_rows(report)))


def _freezes(report: Report) -> Iterator[str]:
    yield "### Does every freeze predate the patch?"
    freezes = sorted(report.freezes, key=lambda row: row.predates_patch)
    if recent := sum(not row.predates_patch for row in freezes):
        yield f"**No:** {recent:,} of {len(freezes):,} came with it."
    else:
        yield "Yes." if freezes else "Nothing is frozen."
    rows = [
        (
            code(row.test),
            file_link(row.path, report.target_commit if row.predates_patch else report.head),
            row.state,
            prose(row.until or "no date"),
            "yes" if row.predates_patch else "**no**",
        )
        for row in freezes
    ]
    yield table(("Test", "Record", "State", "Until", "Predates the patch"), rows)
