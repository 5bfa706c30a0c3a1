"""What a history says, in words and in rows, whichever format shows it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.engine.result import Verdict
from auditor.history.result import Change, History, OpenItem, VerdictTally
from auditor.report.wording import by_urgency, count, is_open, short

VERDICTS: tuple[Verdict, ...] = ("blocked", "unproven", "void", "approved", "guarded", "proven", "no-change")
STOPPED: tuple[Verdict, ...] = ("blocked", "unproven")
OPEN_KINDS = {
    "skip-not-lifted": "skip never lifted",
    "check-not-restored": "check never restored",
    "freeze-overdue": "freeze past its date",
    "self-graded-code": "code judged only by its own tests",
}
TALLY_HEADERS = ("changes", "blocked", "unproven", "void", "stopped")


def share(part: int, whole: int) -> str:
    """A percentage that never rounds something to nothing, or to everything."""
    percent = int(100 * part / whole + 0.5) if whole else 0  # halves go up, as in the page's script
    if part and not percent:
        return "<1%"
    if percent == 100 and part < whole:
        return ">99%"
    return f"{percent}%"


def stopped(tally: VerdictTally) -> int:
    return sum(tally.verdicts.get(verdict, 0) for verdict in STOPPED)


def headline(history: History) -> str:
    total = history.trends.total
    if not total.changes:
        return "There are no changes in this range."
    part = stopped(total)
    return f"{part:,} of {count(total.changes, 'change')} ({share(part, total.changes)}) would be blocked or unproven."


def scope(history: History) -> str:
    dates = [change.date for change in history.changes]
    span = f", {min(dates):%Y-%m-%d} to {max(dates):%Y-%m-%d}" if dates else ""
    return f"{history.range} at {short(history.tip)}, by {'pull request' if history.unit == 'pr' else 'commit'}{span}."


def verdict_rows(history: History) -> list[tuple[Verdict, int, str]]:
    total = history.trends.total
    found = [verdict for verdict in VERDICTS if verdict in total.verdicts]
    return [(verdict, total.verdicts[verdict], share(total.verdicts[verdict], total.changes)) for verdict in found]


def tally_row(tally: VerdictTally) -> tuple[int, int, int, int, str]:
    blocked, unproven, void = (tally.verdicts.get(verdict, 0) for verdict in ("blocked", "unproven", "void"))
    return tally.changes, blocked, unproven, void, share(stopped(tally), tally.changes)


def trends(history: History) -> list[tuple[str, Sequence[VerdictTally]]]:
    """Each grouping, with the rows that matter most first."""
    found = history.trends
    return [
        ("rule", found.by_rule),
        ("agent", found.by_agent if any(change.agents for change in history.changes) else ()),
        ("folder", found.by_folder),
        ("month", found.by_month[::-1]),
    ]


def troubled(history: History) -> list[Change]:
    return [change for change in history.changes if change.verdict in (*STOPPED, "void")]


def open_rules(change: Change) -> list[str]:
    return list(dict.fromkeys(finding.rule for finding in by_urgency(change.findings) if is_open(finding)))


def open_items(history: History) -> list[OpenItem]:
    return sorted(history.open, key=lambda item: list(OPEN_KINDS).index(item.kind))


def today(history: History) -> Iterator[str]:
    if tests := history.tests:
        born = [test for test in tests if test.born]
        with_code = f", {sum(bool(test.born_with_code) for test in born):,} of them with the code that they judge"
        yield (
            f"Of today's {count(len(tests), 'test')}, {len(born):,} arrived in this range{with_code if born else ''}. "
            f"Changed in meaning: {sum(bool(test.last_changed) for test in tests):,}. "
            f"Weakened at some time: {sum(bool(test.weakened) for test in tests):,}."
        )
    kinds = Counter(OPEN_KINDS[item.kind] for item in open_items(history))
    listed = ", ".join(f"{kind} ({number:,})" for kind, number in kinds.items())
    yield f"Still open: {listed}." if kinds else "Nothing is still open."
