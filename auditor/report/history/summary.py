"""What a history says, in words and in rows, whichever format shows it."""

from collections import Counter
from collections.abc import Sequence

from auditor.engine.result import Verdict
from auditor.history.result import STOPPED, Change, FileEvidence, History, OpenItem, VerdictTally
from auditor.report.wording import by_urgency, count, is_open, place, short

VERDICTS: tuple[Verdict, ...] = ("blocked", "unproven", "void", "approved", "guarded", "proven", "no-change")
OPEN_KINDS = {
    "skip-not-lifted": "skip never lifted",
    "check-not-restored": "check never restored",
    "freeze-overdue": "freeze past its date",
    "self-graded-code": "code judged only by its own tests",
}
TALLY_HEADERS = ("blocked", "unproven", "void", "stopped")
OWN_WORD_HEADERS = ("self-graded", "untested", "of its new statements")
FEWEST_TO_RANK = 5  # changes. One that was stopped is 100%, and says little.
_DIRECTIONS = {
    "better": "Evidence is getting better",
    "worse": "Evidence is getting worse",
    "level": "Evidence shows no clear change",
}


def share(part: int, whole: int) -> str:
    """A percentage that never rounds something to nothing, or to everything."""
    percent = int(100 * part / whole + 0.5) if whole else 0  # halves go up, as in the page's script
    if part and not percent:
        return "<1%"
    if percent == 100 and part < whole:
        return ">99%"
    return f"{percent}%"


def fraction(part: int, whole: int) -> str:
    """A share with the counts behind it."""
    return f"{share(part, whole)} ({part:,} of {whole:,})" if whole else "-"


def headline(history: History) -> str:
    total = history.trends.total
    if not total.changes:
        return "There are no changes in this range."
    if not total.code_changes:
        return "This range has no change to production code or tests that could be judged."
    return (
        f"{total.stopped:,} of {count(total.code_changes, 'change')} to production code or tests "
        f"({share(total.stopped, total.code_changes)}) would be blocked or unproven."
    )


def direction(history: History) -> str:
    found = history.trends.direction
    if found.answer == "unknown":
        return "There are too few changes to say whether evidence is getting better or worse."
    earlier, later = (fraction(half.stopped, half.code_changes) for half in (found.earlier, found.later))
    return f"{_DIRECTIONS[found.answer]}: {later} of the newer half were stopped, against {earlier} of the older half."


def scope(history: History) -> str:
    dates = [change.date for change in history.changes]
    span = f", {min(dates):%Y-%m-%d} to {max(dates):%Y-%m-%d} UTC" if dates else ""
    return f"{history.range} at {short(history.tip)}, by {'pull request' if history.unit == 'pr' else 'commit'}{span}."


def verdict_rows(history: History) -> list[tuple[Verdict, int, str]]:
    """Of the changes to production code or tests."""
    found = Counter(change.verdict for change in history.changes if change.counts_in_shares)
    return [(verdict, found[verdict], share(found[verdict], found.total())) for verdict in VERDICTS if found[verdict]]


def left_out(history: History) -> str:
    others = [change.verdict for change in history.changes if not change.counts_in_shares]
    void, stopped = others.count("void"), sum(verdict in STOPPED for verdict in others)
    parts = [f"{count(len(others) - void, 'change')} to other files"] if len(others) > void else []
    parts += [f"{stopped:,} of them stopped"] if stopped else []
    parts += [f"{count(void, 'change')} that could not be judged"] if void else []
    return f"Left out of every share: {', '.join(parts)}." if parts else ""


def tally_row(tally: VerdictTally) -> tuple[int, int, int, str]:
    blocked, unproven, void = (tally.verdicts.get(verdict, 0) for verdict in ("blocked", "unproven", "void"))
    return blocked, unproven, void, fraction(tally.stopped, tally.code_changes)


def trends(history: History) -> list[tuple[str, Sequence[VerdictTally]]]:
    """Each grouping, with the rows that matter most first."""
    found = history.trends
    return [
        ("rule", found.by_rule),
        ("agent", _worst_first(found.by_agent) if any(change.agents for change in history.changes) else ()),
        ("production folder", _worst_first(found.by_production_folder)),
        ("month", found.by_month[::-1]),
    ]


def _worst_first(tallies: Sequence[VerdictTally]) -> list[VerdictTally]:
    def rank(tally: VerdictTally) -> tuple[bool, float, int]:
        return tally.code_changes < FEWEST_TO_RANK, -tally.stopped / tally.code_changes, -tally.code_changes

    return sorted((tally for tally in tallies if tally.code_changes), key=rank)


def own_word(history: History) -> str:
    total = sum(folder.statements for folder in history.own_word)
    weak = sum(folder.self_graded + folder.untested for folder in history.own_word)
    if not total:
        return "None of today's production code was written in this range."
    return (
        f"Of {count(total, 'statement')} written in this range and still there, {weak:,} ({share(weak, total)}) "
        "landed with no independent test behind them."
    )


def own_word_tables(history: History) -> list[tuple[str, list[tuple[str, int, int, str]]]]:
    """By folder and by file, with the most weak statements first."""
    folders = [
        (it.name, it.self_graded, it.untested, fraction(it.self_graded + it.untested, it.statements))
        for it in history.own_word
        if it.files
    ]
    return [("folder", folders), ("file", list(map(_file_row, weak_files(history))))]


def weak_files(history: History) -> list[FileEvidence]:
    return sorted((file for folder in history.own_word for file in folder.files), key=lambda file: -len(file.weak))


def _file_row(file: FileEvidence) -> tuple[str, int, int, str]:
    untested = sum(each.evidence == "untested" for each in file.weak)
    return file.path, len(file.weak) - untested, untested, fraction(len(file.weak), file.statements)


def where(item: OpenItem) -> str:
    return place(item.path, item.line)


def troubled(history: History) -> list[Change]:
    return [change for change in history.changes if change.verdict in (*STOPPED, "void")]


def open_rules(change: Change) -> list[str]:
    return list(dict.fromkeys(finding.rule for finding in by_urgency(change.findings) if is_open(finding)))


def open_items(history: History) -> list[OpenItem]:
    return sorted(history.open, key=lambda item: list(OPEN_KINDS).index(item.kind))


def tests_today(history: History) -> str:
    tests = history.tests
    born = [test for test in tests if test.born]
    with_code = f", {sum(bool(test.born_with_code) for test in born):,} of them with the code that they judge"
    return (
        f"Of today's {count(len(tests), 'test')}, {len(born):,} arrived in this range{with_code if born else ''}. "
        f"Changed in meaning: {sum(bool(test.last_changed) for test in tests):,}. "
        f"Changed through a fixture or helper: {sum(bool(test.last_support_change) for test in tests):,}. "
        f"Weakened at some time: {sum(bool(test.weakened) for test in tests):,}."
    )


def still_open(history: History) -> str:
    kinds = Counter(OPEN_KINDS[item.kind] for item in open_items(history))
    listed = ", ".join(f"{kind} ({number:,})" for kind, number in kinds.items())
    return f"Still open: {listed}." if kinds else "Nothing is still open."
