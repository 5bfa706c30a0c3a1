"""What a report says, in words and in order, whichever format shows it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import Report, SymbolRow, TestRow
from auditor.records.node_ids import path_of

LONGEST_LINE = 200
LONGEST_PARAGRAPH = 2000

SEVERITIES = ("error", "warning", "note")
EVIDENCE = ("untested", "self-graded", "guarded", "proven")  # weakest first

MEANINGS = {
    "blocked": "the patch removes or undermines evidence",
    "void": "the audit can't be trusted",
    "unproven": "the patch rests on its own word",
    "approved": "every error and warning has been approved",
    "no-change": "no production behaviour changed",
    "proven": "a reviewed property reaches every changed symbol",
    "guarded": "tests older than the patch guard what it changed",
}
# The hook judges only the records, so it must say nothing about the code.
STAGED_MEANINGS = {
    "blocked": "there is an error about a ledger, a seal or a freeze",
    "unproven": "a change to the records needs a reviewer",
    "no-change": "nothing is wrong with the ledgers, seals or freezes",
}
BUCKETS = {
    "A": "reviewed property",
    "B": "older than the patch",
    "C": "written by the patch or its process",
    "D": "rests on something the patch changed",
}
BUCKET_HEADERS = ("bucket", "meaning", "tests", "vote", "reach the change")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def counted(counts: Mapping[str, int]) -> str:
    """For example "12 passed, 1 failed"."""
    return ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)


def some(names: Sequence[str], limit: int) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def short(commit: str | None) -> str:
    return (commit or "")[:8]


def place(path: str | None, line: int | None) -> str:
    return f"{path}:{line}" if path and line else path or ""


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def names_more_tests(finding: Finding, evidence: Sequence[str]) -> bool:
    """Does it concern a test that its message and the evidence shown don't name?"""
    said = " ".join([finding.message, *evidence])
    return any(test not in said for test in finding.tests)


def file_of(finding: Finding) -> str:
    """Code hosts drop a result that has no file, so the last resort is the repository itself."""
    return finding.path or next((path_of(test) for test in finding.tests), ".")


def with_remedy(obstacle: Obstacle) -> str:
    return f"{obstacle.problem} {obstacle.remedy}"


def standing(finding: Finding) -> str:
    return "approved" if finding.approved else finding.severity


def is_open(finding: Finding) -> bool:
    """Does it still count against the patch?"""
    return finding.severity != "note" and not finding.approved


def by_urgency(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (not is_open(finding), SEVERITIES.index(finding.severity)))


def weakest_first(symbols: Iterable[SymbolRow]) -> list[SymbolRow]:
    return sorted(symbols, key=lambda symbol: EVIDENCE.index(symbol.evidence))


def evidence_tally(symbols: Iterable[SymbolRow]) -> str:
    return counted(Counter(symbol.evidence for symbol in weakest_first(symbols)))


def left_out(report: Report) -> list[TestRow]:
    return [test for test in report.tests if test.bucket in "CD"]


def tally(findings: Sequence[Finding], joint: str = ", ") -> str:
    """For example "2 errors, 1 note"."""
    kinds = Counter(map(standing, findings))
    parts = [count(kinds[severity], severity) for severity in SEVERITIES if kinds[severity]]
    return joint.join(parts + ([f"{kinds['approved']:,} approved"] if kinds["approved"] else []))


def meaning(report: Report) -> str:
    if report.staged and report.verdict in STAGED_MEANINGS:
        return STAGED_MEANINGS[report.verdict]
    if report.verdict == "guarded" and {symbol.change for symbol in report.symbols} == {"deleted"}:
        return "it only deletes production code, which needs no voter"
    if report.verdict == "blocked":
        rules = {finding.rule for finding in report.findings if is_open(finding) and finding.severity == "error"}
        if rules <= {"voter-failed", "property-failed"}:
            return "an independent check fails on the patch"
    return MEANINGS[report.verdict]


def headline(report: Report) -> str:
    return f"{report.verdict.capitalize()}: {meaning(report)}."


def next_step(report: Report) -> str:
    if report.verdict == "void":
        return "Nothing was decided. Clear what stands in the way, then run it again."
    if report.staged and report.exit_status == 0:
        return "The commit may go ahead. `auditor check` audits the code and the tests."
    if report.exit_status == 0:
        if report.head and report.base == report.head and not report.uncommitted:
            return "There is no patch to audit. Edit a file, switch to a branch, or try `auditor history`."
        if report.verdict == "unproven":
            return "It may merge, as the policy requires nothing. The warnings are worth a look."
        return "Nothing to do." if report.run else "Nothing to do: it may merge once its tests pass."
    if open_findings := [finding for finding in report.findings if is_open(finding)]:
        return f"Fix {tally(open_findings, ' and ')}, or have a reviewer approve what is intended."
    if report.require == "witnessed":
        return "The policy requires a property that holds a witness: land one first, then run `auditor verify`."
    return "The policy requires proof: first land a reviewed property that reaches the change (`auditor ledger new`)."


def scope(report: Report) -> str:
    """Which patch this is."""
    head = short(report.head) + (" plus the index" if report.staged else " plus uncommitted work" * report.uncommitted)
    target = f"{report.target} (merge base {short(report.base)})" if report.target else short(report.base)
    authors = "" if report.staged else f", written by {some(report.processes, 3) or 'an unknown process'}"
    return f"Audited {head} against {target}{authors}."


def bucket_rows(report: Report) -> list[tuple[str, str, int, int, int]]:
    """For each bucket in use: its letter, its meaning, its tests, its voters, and those that reach the change."""
    return [
        (bucket, words, len(tests), sum(it.votes for it in tests), sum(it.reaches_change for it in tests))
        for bucket, words in BUCKETS.items()
        if (tests := [test for test in report.tests if test.bucket == bucket])
    ]


def unwrap(prose: str) -> str:
    """A rule's text, with each paragraph on one line."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in prose.strip().split("\n\n"))
