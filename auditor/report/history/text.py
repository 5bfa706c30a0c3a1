"""A history's summary for a terminal."""

from collections.abc import Sequence

from auditor.history.result import History, VerdictTally
from auditor.report.console import COLOURS, paint, paragraph, screen, table
from auditor.report.history import summary
from auditor.report.wording import clip, short, some

ROWS = 6
BAR_WIDTH = 50


def render(history: History) -> str:
    return screen(
        [
            paint(f"{history.repository}: {summary.headline(history)}", bold=True),
            *paragraph(summary.direction(history)),
            paint(summary.scope(history), dim=True),
        ],
        [*_verdicts(history), *paragraph(summary.left_out(history), dim=True)],
        *(_trend(name, tallies) for name, tallies in summary.trends(history)),
        _troubled(history),
        paragraph(summary.own_word(history)),
        *(table((name, *summary.OWN_WORD_HEADERS), rows, ROWS) for name, rows in summary.own_word_tables(history)),
        [*paragraph(summary.tests_today(history)), *paragraph(summary.still_open(history))],
        _open(history),
        paragraph("For every change and test, add `--output history.html` or `--format json`.", dim=True),
    )


def _verdicts(history: History) -> list[str]:
    total = history.trends.total.code_changes
    return [
        f"{verdict:<9} {number:>6,} {share:>5}  " + paint("#" * max(1, BAR_WIDTH * number // total), COLOURS[verdict])
        for verdict, number, share in summary.verdict_rows(history)
    ]


def _trend(name: str, tallies: Sequence[VerdictTally]) -> list[str]:
    rows = [(clip(tally.name, 50), *summary.tally_row(tally)) for tally in tallies]
    return table((name, *summary.TALLY_HEADERS), rows, ROWS)


def _troubled(history: History) -> list[str]:
    rows = [
        (short(it.head), f"{it.date:%Y-%m-%d}", it.verdict, some(summary.open_rules(it), 1), clip(it.subject, 36))
        for it in summary.troubled(history)
    ]
    return table(("commit", "date (UTC)", "verdict", "rule", "subject"), rows, ROWS)


def _open(history: History) -> list[str]:
    rows = [
        (item.kind, short(item.since.commit) if item.since else "", clip(item.subject, 60), summary.where(item))
        for item in summary.open_items(history)
    ]
    return table(("still open", "since", "subject", "at"), rows, ROWS)
