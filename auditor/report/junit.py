"""The report as JUnit XML: one case for the verdict, and one for each finding."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from auditor.engine.finding import Finding
from auditor.engine.result import Report
from auditor.report import excerpts, listing, summary, wording
from auditor.report.safe import terminal, terminal_block

NAME = "provenance-auditor"
EXCERPT_LINES = 40


def render(report: Report) -> str:
    cases = [_verdict(report), *(_finding(finding, report) for finding in wording.by_urgency(report.findings))]
    failures, errors = (sum(case.find(tag) is not None for case in cases) for tag in ("failure", "error"))
    totals = {"name": NAME, "tests": str(len(cases)), "failures": str(failures), "errors": str(errors)}
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals, skipped="0").extend(cases)
    indent(root)
    document: bytes = tostring(root, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _verdict(report: Report) -> Element:
    case = Element("testcase", classname=NAME, name="verdict")
    details = [summary.next_step(report), *map(wording.with_remedy, report.obstacles)]
    details += listing.changed_lines(summary.other_statements(report), EXCERPT_LINES)
    outcome = None
    if report.verdict == "void":
        outcome = "error"
    elif report.exit_status:
        outcome = "failure"
    _explain(case, outcome, report.verdict, summary.headline(report), "\n".join([summary.headline(report), *details]))
    return case


def _finding(finding: Finding, report: Report) -> Element:
    # CI services merge cases of one name, and the fingerprint is the part that stays the same between runs.
    name = terminal(f"{finding.tests[0] if finding.tests else wording.file_of(finding)} [{finding.fingerprint}]")
    case = Element("testcase", classname=f"{NAME}.{finding.rule}", name=name, file=terminal(wording.file_of(finding)))
    if finding.line:
        case.set("line", str(finding.line))
    outcome = "failure" if report.exit_status and wording.is_open(finding) else None
    _explain(case, outcome, finding.severity, finding.message, excerpts.plain_text(finding, report.statements))
    return case


def _explain(case: Element, outcome: str | None, kind: str, message: str, details: str) -> None:
    attributes = {"type": kind, "message": terminal(message)} if outcome else {}
    SubElement(case, outcome or "system-out", attributes).text = terminal_block(details)
