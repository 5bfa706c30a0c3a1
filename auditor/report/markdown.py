"""The report as Markdown, for a pull request or a step summary."""

from collections.abc import Iterator, Sequence

from auditor.engine.finding import Finding
from auditor.engine.result import Report
from auditor.records.node_ids import path_of
from auditor.report import excerpts, listing, summary, wording
from auditor.report.markup import TABLE_BYTES, code, document, file_link, fitting, folded, prose, remainder, table
from auditor.report.runs import PROBE_HEADERS, describe_run, probe_rows
from auditor.report.safe import markdown_block
from auditor.report.wording import LONGEST_PARAGRAPH, count, some

FINDINGS_BYTES = 24_000
EXCERPT_LINES = 12
SOURCE_LINES = 24


def render(report: Report) -> str:
    outcome = summary.outcome(report)
    lead = prose(outcome[:1].upper() + outcome[1:], LONGEST_PARAGRAPH)
    blocks = [f"## Provenance audit: {summary.label(report)}", f"**{lead}** {summary.next_step(report)}"]
    problems = (f"- **Void:** {prose(wording.with_remedy(it), LONGEST_PARAGRAPH)}" for it in report.obstacles)
    blocks += fitting(problems, FINDINGS_BYTES // 4)
    for heading, findings in summary.to_do(report):
        blocks += [f"### {heading}", *_findings(findings, report, FINDINGS_BYTES // 2)]
    notes = [finding for finding in wording.by_urgency(report.findings) if not wording.is_open(finding)]
    blocks.append(folded("Notes and approved findings", "\n\n".join(_findings(notes, report, FINDINGS_BYTES // 4))))
    blocks += [*_changed_lines(report), *_run(report), *_ledgers(report), *_seals(report)]
    blocks += [*_left_out(report), *_freezes(report)]
    if report.head:
        blocks.append(prose(summary.scope(report), LONGEST_PARAGRAPH))
    if report.not_audited and report.verdict != "no-change":
        blocks.append(f"Not audited: {some([code(path) for path in report.not_audited], 5)}.")
    return document(blocks)


def _findings(findings: Sequence[Finding], report: Report, room: int) -> list[str]:
    shown = fitting((_finding(finding, report) for finding in findings), room)
    return [*shown, remainder(len(findings) - len(shown))] if len(shown) < len(findings) else shown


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
    if lines := excerpts.source_lines(finding, report.statements, SOURCE_LINES):
        blocks.append(markdown_block(fitting(lines, TABLE_BYTES), "diff"))
    if evidence := excerpts.evidence_lines(finding, EXCERPT_LINES):
        blocks.append(markdown_block(evidence, "text"))
    details = []
    if wording.unnamed_tests(finding, evidence) and not finding.assertions:
        details.append(f"- Tests: {some([code(test) for test in finding.tests], 5)}")
    if wording.is_open(finding):
        details.append(f"- What to do: {prose(finding.remedy, LONGEST_PARAGRAPH)}")
        details.append(f"- Fingerprint: {code(finding.fingerprint)}")
    return document([*blocks, "\n".join(details)]).rstrip()


def _changed_lines(report: Report) -> Iterator[str]:
    if not report.statements:
        return
    yield f"### Changed statements: {wording.evidence_tally(report.statements)}"
    if lines := listing.changed_lines(summary.other_statements(report), SOURCE_LINES):
        yield folded("Lines not shown above", markdown_block(fitting(lines, TABLE_BYTES), "diff"))
    tests = {(each.symbol, each.evidence): code(each.test) for each in reversed(report.statements) if each.test}
    rows = [
        (code(row.id), row.change, row.evidence, tests.get((row.id, row.evidence), ""))
        for row in wording.weakest_first(report.symbols)
    ]
    yield folded("Each symbol, weakest first", table(("Symbol", "Change", "Evidence", "Reached from"), rows))


def _run(report: Report) -> Iterator[str]:
    if not (sentences := list(describe_run(report))):
        return
    yield "### The run"
    yield "\n".join(f"- {prose(sentence, LONGEST_PARAGRAPH)}" for sentence in sentences)
    rows = [(code(name), *map(prose, rest)) for name, *rest in probe_rows(report)]
    yield table(PROBE_HEADERS, rows)


def _ledgers(report: Report) -> Iterator[str]:
    if not report.properties:
        return
    yield "### Which ledgers vote, and who wrote them?"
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
    sealed = sorted((row for row in report.properties if row.seal != "none"), key=lambda row: row.seal == "intact")
    if not sealed:
        return
    yield "### Do the seals match?"
    if stale := sum(row.seal == "stale" for row in sealed):
        yield f"**No:** {stale:,} of {count(len(sealed), 'sealed set')} no longer match."
    else:
        yield "Yes."
    rows = [(code(row.fixture_set or ""), code(row.path), row.seal) for row in sealed]
    yield table(("Fixture set", "Ledger", "Seal"), rows)


def _left_out(report: Report) -> Iterator[str]:
    left_out = (test for test in report.tests if test.bucket in ("C", "D"))
    tests = sorted(left_out, key=lambda test: (test.bucket == "C", test.id))
    if not tests:
        return
    yield "### Which tests are C or D, and so left out?"
    rows = [
        (file_link(path_of(test.id), report.head, label=test.id), test.bucket, prose(test.reason)) for test in tests
    ]
    yield folded(count(len(tests), "test"), table(("Test", "Bucket", "Why"), rows))


def _freezes(report: Report) -> Iterator[str]:
    if not report.freezes:
        return
    yield "### Does every freeze predate the patch?"
    freezes = sorted(report.freezes, key=lambda row: row.predates_patch)
    if recent := sum(not row.predates_patch for row in freezes):
        yield f"**No:** {recent:,} of {len(freezes):,} came with it."
    else:
        yield "Yes."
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
