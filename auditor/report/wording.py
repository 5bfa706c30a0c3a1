"""The small phrases and orderings that every format shares."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import Report, StatementRow, SymbolRow
from auditor.records.node_ids import path_of

LONGEST_LINE = 200
LONGEST_PARAGRAPH = 2000

SEVERITIES = ("error", "warning", "note")
EVIDENCE = ("untested", "self-graded", "guarded", "proven")  # weakest first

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


def unnamed_tests(finding: Finding, evidence: Sequence[str]) -> list[str]:
    """Those of its tests that its message and the evidence shown don't name."""
    said = {word.rstrip(",.:;") for text in (finding.message, *evidence) for word in text.split()}
    return [test for test in finding.tests if test not in said]


def without_modules(text: str, symbols: Iterable[SymbolRow]) -> str:
    """With "Cart.total" for "shop.cart.Cart.total"."""
    for symbol in symbols:
        if symbol.id in text:
            module = PurePosixPath(symbol.path.removesuffix("/__init__.py")).stem
            _, _, qualname = f".{symbol.id}".partition(f".{module}.")
            text = text.replace(symbol.id, qualname or symbol.id)
    return text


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
    return sorted(findings, key=_urgency)


def _urgency(finding: Finding) -> tuple[bool, int, bool]:
    return not is_open(finding), SEVERITIES.index(finding.severity), finding.action != "fix"


def weakest_first(symbols: Iterable[SymbolRow]) -> list[SymbolRow]:
    return sorted(symbols, key=lambda symbol: EVIDENCE.index(symbol.evidence))


def is_weak(statement: StatementRow) -> bool:
    """Does no voter stand behind it?"""
    return statement.evidence in ("untested", "self-graded")


def evidence_tally(statements: Iterable[StatementRow]) -> str:
    found = Counter[str](statement.evidence for statement in statements)
    return counted({evidence: found[evidence] for evidence in EVIDENCE})


def tally(findings: Sequence[Finding], joint: str = ", ") -> str:
    """For example "2 errors, 1 note"."""
    kinds = Counter(map(standing, findings))
    parts = [count(kinds[severity], severity) for severity in SEVERITIES if kinds[severity]]
    return joint.join(parts + ([f"{kinds['approved']:,} approved"] if kinds["approved"] else []))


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
