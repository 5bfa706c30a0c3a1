"""What a report says about the patch as a whole, whichever format shows it."""

import re
from collections.abc import Iterator

from auditor.engine.finding import Finding
from auditor.engine.result import Report, StatementRow
from auditor.report.wording import by_urgency, count, evidence_tally, is_open, is_weak, short, some

MEANINGS = {
    "blocked": "the patch removes or undermines evidence",
    "void": "the audit can't be trusted",
    "unproven": "the patch rests on its own word",
    "approved": "every error and warning has been approved",
    "no-change": "nothing that it audits changed behaviour",
    "proven": "a reviewed property reaches every changed statement",
    "guarded": "older tests reach every changed statement",
}
MEASURED_MEANINGS = {
    "proven": "a reviewed property noticed a break in every changed statement",
    "guarded": "an older test noticed a break in every changed statement",
}
# The hook judges only the records, so it must say nothing about the code.
STAGED_MEANINGS = {
    "blocked": "there is an error about a ledger, a seal or a freeze",
    "unproven": "a change to the records needs a reviewer",
    "no-change": "nothing is wrong with the ledgers, seals or freezes",
}
HEADINGS = {"fix": "For the author to fix", "review": "For a person to read"}
_NAMED = 3
_COMMIT_ID = re.compile(r"[0-9a-f]{7,}(?![\w/.-])")


def headline(report: Report) -> str:
    return f"{label(report).capitalize()}: {outcome(report)}"


def label(report: Report) -> str:
    """The verdict. A commit that passes the hook gets none, since its code was not judged."""
    return "records" if report.staged and report.exit_status == 0 else report.verdict


def outcome(report: Report) -> str:
    """The headline after the verdict: what it means, and what it doesn't."""
    sentences = [f"{_meaning(report)}."]
    if report.run is None and not report.staged and report.verdict != "void":
        sentences.append("Nothing was measured.")
    if report.verdict == "no-change" and report.not_audited:
        sentences.append(f"Not audited: {some(report.not_audited, _NAMED)}.")
    return " ".join(sentences)


def _meaning(report: Report) -> str:
    if report.staged and report.verdict in STAGED_MEANINGS:
        return STAGED_MEANINGS[report.verdict]
    if report.verdict == "guarded" and not report.statements:
        return "none of the code that it changed needs evidence"
    if report.verdict in MEASURED_MEANINGS and report.run and all(row.measured for row in report.statements):
        return MEASURED_MEANINGS[report.verdict]
    if report.verdict == "blocked":
        rules = {finding.rule for finding in report.findings if is_open(finding) and finding.severity == "error"}
        if rules <= {"voter-failed", "property-failed"}:
            return "an independent check fails on the patch"
    return MEANINGS[report.verdict]


def to_do(report: Report) -> list[tuple[str, list[Finding]]]:
    """The open findings, under a heading for whoever has to act. An empty list is left out."""
    pending = [finding for finding in by_urgency(report.findings) if is_open(finding)]
    lists = [(heading, [each for each in pending if each.action == action]) for action, heading in HEADINGS.items()]
    return [(heading, findings) for heading, findings in lists if findings]


def next_step(report: Report) -> str:
    if report.verdict == "void":
        return "Nothing was decided. Clear what stands in the way, then run it again."
    if report.exit_status == 0:
        return _permission(report)
    if lists := to_do(report):
        return " ".join(f"{heading}: {count(len(findings), 'finding')}." for heading, findings in lists)
    unproven = sum(row.evidence != "proven" for row in report.statements)
    if report.require == "witnessed" and not unproven:
        return "The policy requires that a property holds a witness, which only `auditor verify` can show."
    return (
        f"The policy requires proof, and no reviewed property on the target proves {count(unproven, 'statement')}. "
        "The patch can't supply one, so this is for a maintainer."
    )


def _permission(report: Report) -> str:
    if report.staged:
        return "The commit may go ahead. `auditor check` audits the code and the tests."
    if report.head and report.base == report.head and not report.uncommitted:
        return "There is no patch to audit. Edit a file, switch to a branch, or try `auditor history`."
    if report.verdict == "unproven":
        return f'It may merge, since `require` is "{report.require}". The warnings are worth a look.'
    if report.run:
        return "Nothing to do."
    if report.statements:
        return "It may merge once its tests pass. `auditor verify` measures what they would notice."
    return "It may merge once its tests pass."


def scope(report: Report) -> str:
    """Which patch this is."""
    head = short(report.head)
    if report.staged:
        head += " plus the index"
    elif report.uncommitted:
        head += " plus uncommitted work"
    target = report.target or short(report.base)
    if _COMMIT_ID.match(target):
        target = short(report.target_commit or report.base)
    if target != short(report.base):
        target += f" (merge base {short(report.base)})"
    authors = "" if report.staged else f", written by {some(report.processes, _NAMED) or 'an unknown process'}"
    return f"Audited {head} against {target}{authors}."


def other_statements(report: Report) -> list[StatementRow]:
    """The changed statements that no open finding is about."""
    flagged = {symbol for finding in report.findings if is_open(finding) for symbol in finding.symbols}
    return [row for row in report.statements if not (row.symbol in flagged and is_weak(row))]


def totals(report: Report) -> Iterator[str]:
    if report.statements:
        yield f"Statements: {evidence_tally(report.statements)}."
    if report.run and (inferred := sum(not row.measured for row in report.statements)):
        yield f"Not measured by a break: {inferred:,}."
    if lenient := sum(bool(row.unnoticed) and row.evidence != "untested" for row in report.statements):
        yield f"Tests notice only some breaks of {count(lenient, 'statement')}."


def left_aside(report: Report, names: int) -> Iterator[str]:
    """What had no say in the verdict, though a reader might think so."""
    discussed = {finding.path for finding in report.findings}
    voteless: dict[str, list[str]] = {}
    for row in report.properties:
        if not row.votes and row.path not in discussed:
            voteless.setdefault(row.reason, []).append(row.id)
    commonest = sorted(voteless, key=lambda reason: len(voteless[reason]), reverse=True)
    for reason in commonest[: max(names, _NAMED)]:
        yield f"No vote here for the property {some(voteless[reason], names)}: {reason.rstrip('.')}."
    if frozen := [row.test for row in report.freezes if row.state == "active"]:
        yield f"Frozen, so not voting: {some(frozen, names)}."
    if incomplete := [row.test for row in report.freezes if row.state == "incomplete"]:
        yield f"Incomplete freezes, with no date or no commit: {some(incomplete, names)}."
    if report.not_audited and report.verdict != "no-change":
        yield f"Not audited: {some(report.not_audited, names)}."
