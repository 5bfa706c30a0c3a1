"""A finding's evidence, cut to a size that can be read."""

from collections.abc import Sequence
from os.path import commonprefix

from auditor.engine.finding import Finding
from auditor.engine.result import StatementRow
from auditor.report import listing
from auditor.report.safe import printable, printable_lines
from auditor.report.wording import LONGEST_LINE, LONGEST_PARAGRAPH, clip, count, place, some

CONTEXT = 40  # characters kept ahead of the first difference


def sides(finding: Finding, limit: int) -> tuple[list[str], list[str]]:
    """Before and after, in at most `limit` lines each, cut so that their first difference still shows."""
    before, after = (finding.before or "").strip("\n"), (finding.after or "").strip("\n")
    shared = commonprefix([before, after]) if before != after else ""  # noqa: RUF071 (text, not paths)
    _, _, last_line = shared.rpartition("\n")
    if len(last_line) > LONGEST_LINE - CONTEXT:
        before, after = (f"...{side[len(shared) - CONTEXT :]}" for side in (before, after))
    elif shared.count("\n") >= limit:
        before, after = (f"...\n{side[len(shared) - len(last_line) :]}" for side in (before, after))
    return _lines(before, limit), _lines(after, limit)


def diff_lines(finding: Finding, limit: int) -> list[str]:
    before, after = sides(finding, limit)
    return [f"- {line}" for line in before] + [f"+ {line}" for line in after]


def evidence_lines(finding: Finding, limit: int) -> list[str]:
    return _lines("\n".join(finding.evidence), limit) + adaptation_lines(finding, limit)


def adaptation_lines(finding: Finding, limit: int) -> list[str]:
    return [line for each in finding.adaptations for line in _one_adaptation(each, limit)]


def _one_adaptation(adaptation: Finding, limit: int) -> list[str]:
    """Its place and its first edit are never cut."""
    heading = f"adapted at {place(adaptation.path, adaptation.line)}, for {count(len(adaptation.tests), 'test')}"
    room = max(limit // 4, 1)
    edits = [*diff_lines(adaptation, room), *_lines("\n".join(adaptation.evidence), room)]
    return [printable(heading), *(f"  {line}" for line in edits)]


def source_lines(finding: Finding, statements: Sequence[StatementRow], limit: int) -> list[str]:
    """For a finding about evidence: the changed lines that lack it, then the assertions that vouch for them."""
    changed = listing.changed_lines(listing.statements_of(finding, statements), limit, named=True)
    return changed + listing.assertion_lines(finding.assertions, limit * 2 // 3)


def plain_text(finding: Finding, statements: Sequence[StatementRow] = ()) -> str:
    """A whole finding, for the formats that have one field for it. `statements` are its report's."""
    lines = [
        printable(clip(finding.message, LONGEST_PARAGRAPH)),
        *diff_lines(finding, 20),
        *source_lines(finding, statements, 40),
        *evidence_lines(finding, 40),
    ]
    if finding.tests:
        lines.append(f"Tests: {printable(some(finding.tests, 10))}")
    return "\n".join([*lines, printable(finding.remedy), f"Fingerprint: {finding.fingerprint}"])


def _lines(text: str, limit: int) -> list[str]:
    lines = printable_lines(text) if text else []
    rest = [f"... {count(len(lines) - limit, 'more line')}"] if len(lines) > limit else []
    return [clip(line, LONGEST_LINE) for line in lines[:limit]] + rest
