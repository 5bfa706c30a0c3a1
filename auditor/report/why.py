"""`auditor why` for a terminal."""

from collections.abc import Iterator, Sequence

from auditor.engine.result import StatementRow
from auditor.history.result import LifeEvent, Lineage
from auditor.history.why import Route, SymbolStory, TestStory
from auditor.history.why_line import LineStory
from auditor.records.node_ids import path_of
from auditor.report.console import diff, paint, paragraph
from auditor.report.listing import changed_lines
from auditor.report.wording import count, place, short

Story = TestStory | SymbolStory | LineStory

_EXCERPT_LINES = 40
_MEANINGS = {
    "proven": "a ledgered property reaches it",
    "guarded": "a test that is independent of the patch reaches it",
    "self-graded": "only tests that don't vote reach it",
    "untested": "no test reaches it",
}
_INFERRED = "This is inferred from what each test reaches. `auditor verify` measures it."
_NEEDS_NONE = "Nothing on this line needs evidence: it is unchanged, moved, logging or wording, or it does nothing."


def render(story: Story) -> str:
    match story:
        case TestStory():
            lines = _test(story)
        case SymbolStory():
            lines = _symbol(story)
        case LineStory():
            lines = _line(story)
    return "\n".join(lines) + "\n"


def _row(label: str, text: str) -> list[str]:
    return paragraph(text, label=f"  {label}".ljust(12), colour="blue")


def _test(story: TestStory) -> Iterator[str]:
    test = story.test
    yield paint(test.id, bold=True)
    yield from _row("at", place(path_of(test.id), story.line))
    yield from _row("bucket", f"{test.bucket}, and {'votes' if test.votes else 'has no vote'}: {test.reason}")
    yield from _row("process", story.process)
    for label, names in (("ledgers", story.ledgers), ("fixtures", story.fixtures)):
        yield from _row(label, ", ".join(names)) if names else ()
    yield from _history(story.lineage, test.id) if story.lineage else ()
    yield ""
    yield paint(f"It reaches {count(story.route_count, 'changed symbol')}{':' if story.routes else '.'}", bold=True)
    for route in story.routes:
        yield paint(f"  {route.symbol}" + (" (only by checks that the patch added)" * (test.votes and not route.votes)))
        yield from _chain(route)
    yield from _more(story.route_count - len(story.routes))


def _history(lineage: Lineage, test_id: str) -> Iterator[str]:
    if lineage.born:
        with_code = ", with the code that it judges" if lineage.born_with_code else ""
        yield from _row("born", _event(lineage.born) + with_code)
    else:
        yield from _row("born", "before the history that this clone holds")
    yield from _row("changed", _event(lineage.last_changed)) if lineage.last_changed else ()
    if support := lineage.last_support_change:
        yield from _row("support", f"{', '.join(support.through)} changed {_event(support)}")
    for event in lineage.weakened:
        yield from _row("weakened", _event(event))
    if former := [each for each in (lineage.id, *lineage.former_ids) if each != test_id]:
        yield from _row("was", ", ".join(former))


def _event(event: LifeEvent) -> str:
    who = ", ".join((event.author, *event.agents))
    return f"{event.date:%Y-%m-%d} in {short(event.commit)} by {who}" + (f": {event.detail}" if event.detail else "")


def _symbol(story: SymbolStory) -> Iterator[str]:
    yield paint(story.id, bold=True)
    yield from _row("at", place(story.path, story.line))
    yield from _row("patch", story.change + (f", since it uses {story.through}" if story.through else ""))
    yield from _row("evidence", f"{story.evidence}: {_meaning(story)}")
    yield from _statements(story.statements)
    yield from _reaching(story)


def _meaning(story: SymbolStory) -> str:
    if story.statements:
        return "that of its weakest changed statement"
    if story.through:
        return f"that of {story.through}"
    return _MEANINGS[story.evidence] if story.change == "unchanged" else "no statement of its own needs any"


def _line(story: LineStory) -> Iterator[str]:
    yield paint(place(story.path, story.line), bold=True)
    yield from _row("in", story.symbol.id)
    for test in dict.fromkeys(row.test for row in story.statements if row.test):
        yield from _row("best test", test)
    yield from _statements(story.statements) if story.statements else ["", _NEEDS_NONE]
    yield from _reaching(story.symbol)


def _statements(statements: Sequence[StatementRow]) -> list[str]:
    if not statements:
        return []
    lines = diff(changed_lines(statements, _EXCERPT_LINES, named=True), "  ")
    return ["", *lines, paint(_INFERRED, dim=True)]


def _reaching(story: SymbolStory) -> Iterator[str]:
    for votes, total, noun in ((True, story.voters, "voter"), (False, story.non_voters, "non-voter")):
        if total:
            routes = [route for route in story.routes if route.votes == votes]
            yield ""
            yield paint(f"{story.id} is reached by {count(total, noun)}:", bold=True)
            for route in routes:
                reason = "only checks that the patch added reach it" if route.test.votes else route.test.reason
                yield paint(f"  {route.test.id} ({route.test.bucket}{'' if votes else f': {reason}'})")
                yield from _chain(route)
            yield from _more(total - len(routes))


def _chain(route: Route) -> list[str]:
    """The steps between a test and a symbol. The caller has already printed both ends."""
    steps = route.chain[1:-1]
    return paragraph(" -> ".join(steps), label="    via ", dim=True) if steps else []


def _more(hidden: int) -> list[str]:
    return [paint(f"  and {hidden:,} more. `--all` lists them.", dim=True)] if hidden else []
