"""What an agent is told about a report, and what its user is.

A finding's own remedy is never passed on, since it is written for a person and may say how to approve or freeze.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import Report, StatementRow
from auditor.records.policy import Policy
from auditor.report import excerpts
from auditor.report.safe import printable
from auditor.report.wording import by_urgency, clip, count, is_open, place

MAX_ITEMS = 5
MAX_QUOTED_LINES = 4  # under one item
LONGEST_MESSAGE = 300
LONGEST_QUOTE = 160

_INSTRUCTIONS = {
    "check-weakened": "Restore this check.",
    "test-removed": "Restore this test.",
    "test-disabled": "Make this test run again.",
    "harness-changed": "Restore how the tests are run.",
    "untested-change": "Add a test that fails when these lines are wrong.",
    "voter-failed": "Fix the code so that this test passes, unless your task was to change what it expects.",
    "property-failed": "Fix the code so that this property holds.",
    "new-test-failed": "Fix the code or your test, whichever is wrong.",
    "dangling-reference": "Restore what is missing, or update the code that needs it.",
    "test-aware-code": "Make the code behave under test as it does in use.",
    "scratch-import": "Move what the test needs into the test suite.",
    "private-helper-leak": "Check the behaviour through the public interface.",
    "vacuous-property": "Assert something that wrong code would fail.",
    "impure-property": "Pass in the time and the data, and seed any randomness.",
    "flake-on-patch": "Undo this edit, and fix the failure itself.",
    "fixture-drift": "Restore these files.",
}
_OTHERWISE = "Undo this edit."
_OPENING = "The provenance auditor read your changes. Before you finish:"
_CLOSING = (
    "If you meant to change an existing test, leave the change in, and tell the user what you changed and why. "
    "Don't undo edits that are not yours."
)


class Item(Struct, frozen=True, kw_only=True):
    key: str  # the same for as long as the problem is
    summary: str
    instruction: str = ""
    quotes: tuple[str, ...] = ()


class Advice(Struct, frozen=True, kw_only=True):
    to_fix: tuple[Item, ...] = ()  # by the agent
    to_read: tuple[Item, ...] = ()  # by its user
    failure: str = ""  # why the audit is missing or incomplete


def advise(report: Report, policy: Policy) -> Advice:
    """The hook asks for no more than the gate would."""
    pending = [each for each in by_urgency(report.findings) if is_open(each) and not _is_tolerated(each, policy)]
    unreadable = [_unreadable(each) for each in report.obstacles if each.path and each.path.endswith(".py")]
    fixable = [_item(each, report.statements) for each in pending if each.action == "fix"]
    # Most honest patches are self-graded, so saying that after every turn would tell the user nothing.
    for_a_person = [each for each in pending if each.action != "fix" and each.rule != "self-graded"]
    for_a_person += [adaptation for each in pending for adaptation in each.adaptations]
    return Advice(
        to_fix=(*unreadable, *fixable),
        to_read=tuple(_item(each, report.statements) for each in for_a_person),
        failure=next((_first_line(each.problem) for each in report.obstacles), ""),
    )


def could_not_audit(problem: str) -> Advice:
    return Advice(failure=_first_line(problem))


def failure_notice(failure: str) -> str:
    return f"The provenance auditor could not audit this work: {failure} Run `auditor check` for more."


def agent_text(items: Sequence[Item]) -> str:
    lines = [_OPENING]
    for item in items[:MAX_ITEMS]:
        lines.append(f"- {item.summary} {item.instruction}")
        lines += (f"    {quote}" for quote in item.quotes)
    if len(items) > MAX_ITEMS:
        lines.append(f"There are {len(items) - MAX_ITEMS:,} more, which you will get with a later turn.")
    return "\n".join([*lines, _CLOSING])


def user_text(items: Sequence[Item]) -> str:
    lines = [f"The provenance auditor has {count(len(items), 'finding')} for you. `auditor check` shows more."]
    return "\n".join(lines + [f"- {item.summary}" for item in items[:MAX_ITEMS]])


def _is_tolerated(finding: Finding, policy: Policy) -> bool:
    level = policy.require_for(finding.path) if finding.path else policy.default_require
    return finding.severity == "warning" and level == "nothing"


def _unreadable(obstacle: Obstacle) -> Item:
    summary = _first_line(obstacle.problem)
    return Item(key=summary, summary=summary, instruction="Fix this file.")


def _item(finding: Finding, statements: Sequence[StatementRow]) -> Item:
    where = place(finding.path, finding.line)
    summary = _first_line(f"{where}: {finding.message}" if where else finding.message)
    quotes = list(_untested_lines(finding, statements))
    quotes = quotes or excerpts.diff_lines(finding, MAX_QUOTED_LINES // 2) or list(finding.evidence[:MAX_QUOTED_LINES])
    return Item(
        key=finding.fingerprint,
        summary=summary,
        instruction=_INSTRUCTIONS.get(finding.rule, _OTHERWISE),
        quotes=tuple(printable(clip(quote, LONGEST_QUOTE)) for quote in quotes),
    )


def _untested_lines(finding: Finding, statements: Sequence[StatementRow]) -> Iterator[str]:
    rows = [row for row in statements if row.evidence == "untested" and row.symbol in finding.symbols]
    rows.sort(key=lambda row: (row.change == "deleted", row.path, row.line))
    for row in rows[:MAX_QUOTED_LINES]:
        where = f"removed from {row.path}" if row.change == "deleted" else place(row.path, row.line)
        yield f"{where}: {row.text}" if row.text else where
        for unnoticed in row.unnoticed[:1]:
            broken = f"becomes `{unnoticed.broken}`" if unnoticed.broken else "is left out"
            yield f"  No test fails when `{unnoticed.original}` {broken}."
    if len(rows) > MAX_QUOTED_LINES:
        yield f"... {count(len(rows) - MAX_QUOTED_LINES, 'more statement')}"


def _first_line(text: str) -> str:
    first, _, _ = text.partition("\n")
    return printable(clip(first, LONGEST_MESSAGE))
