"""A history's summary as Markdown."""

from collections.abc import Iterator

from auditor.history.result import History
from auditor.report.history import summary
from auditor.report.markup import code, document, prose, table
from auditor.report.wording import LONGEST_PARAGRAPH, short


def render(history: History) -> str:
    return document(_blocks(history))


def _blocks(history: History) -> Iterator[str]:
    yield f"## Provenance history of {code(history.repository)}"
    yield f"**{prose(summary.headline(history))}** Range: {prose(summary.scope(history))}"
    yield table(("Verdict", "Changes", "Share"), summary.verdict_rows(history))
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
        yield table(("Commit", "Date", "Verdict", "Rules", "Agent", "Subject"), rows)
    yield "### Today"
    yield from (prose(sentence, LONGEST_PARAGRAPH) for sentence in summary.today(history))
    items = [
        (item.kind, code(item.subject), code(short(item.since.commit)) if item.since else "", prose(item.detail))
        for item in summary.open_items(history)
    ]
    yield table(("Still open", "Subject", "Since", "Detail"), items)
