"""A history's summary as Markdown."""

from collections.abc import Iterator

from auditor.history.result import History, OpenItem
from auditor.report.history import summary
from auditor.report.markup import code, document, prose, table
from auditor.report.wording import LONGEST_PARAGRAPH, short


def render(history: History) -> str:
    return document(_blocks(history))


def _blocks(history: History) -> Iterator[str]:
    yield f"## Provenance history of {code(history.repository)}"
    yield f"**{prose(summary.headline(history))}** {prose(summary.direction(history))}"
    yield f"Range: {prose(summary.scope(history))}"
    yield table(("Verdict", "Changes", "Share"), summary.verdict_rows(history))
    yield prose(summary.left_out(history))
    for name, tallies in summary.trends(history):
        if tallies:
            yield f"### By {name}"
            yield table((name, *summary.TALLY_HEADERS), [(code(it.name), *summary.tally_row(it)) for it in tallies])
    if changes := summary.troubled(history):
        rows = [
            (
                code(short(change.head)),
                f"{change.date:%Y-%m-%d}",
                change.verdict,
                ", ".join(map(code, summary.open_rules(change))),
                prose(", ".join(change.agents)),
                prose(change.subject),
            )
            for change in changes
        ]
        yield "### Blocked, unproven and void changes"
        yield table(("Commit", "Date (UTC)", "Verdict", "Rules", "Agent", "Subject"), rows)
    yield "### Where the code rests on its own word"
    yield prose(summary.own_word(history))
    for name, weak in summary.own_word_tables(history):
        yield table((name, *summary.OWN_WORD_HEADERS), [(code(path), *counts) for path, *counts in weak])
    yield "### Today"
    yield prose(summary.tests_today(history), LONGEST_PARAGRAPH)
    yield prose(summary.still_open(history), LONGEST_PARAGRAPH)
    items = list(map(_open_row, summary.open_items(history)))
    yield table(("Still open", "Subject", "At", "Since", "Detail", "What to do"), items)


def _open_row(item: OpenItem) -> tuple[str, ...]:
    since = code(short(item.since.commit)) if item.since else ""
    detail = [prose(item.detail, LONGEST_PARAGRAPH)]
    if item.reason:
        detail.append(f"(reason given: {code(item.reason)})")
    if item.since and item.since.loss and item.since.loss.check:
        detail.append(f"Lost: {code(' '.join(item.since.loss.check.split()))}")
    return item.kind, code(item.subject), code(summary.where(item)), since, " ".join(detail), prose(item.remedy)
