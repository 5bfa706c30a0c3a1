"""Safe, styled lines for a terminal. Whoever prints them drops the colour when it is not one."""

import textwrap
from collections.abc import Iterable, Sequence

import click

from auditor.report.safe import printable_lines, terminal
from auditor.report.wording import LONGEST_LINE, LONGEST_PARAGRAPH, clip

WIDTH = 100

COLOURS = {
    "blocked": "red",
    "void": "magenta",
    "unproven": "yellow",
    "approved": "cyan",
    "no-change": "green",
    "proven": "green",
    "guarded": "green",
    "error": "red",
    "warning": "yellow",
    "note": "cyan",
}


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    safe = terminal(text)
    return click.style(safe, fg=colour, bold=bold or None, dim=dim or None) if colour or bold or dim else safe


def paragraph(
    text: str,
    *,
    label: str = "",
    colour: str | None = None,
    indent: int | None = None,
    dim: bool = False,
    longest: int = LONGEST_PARAGRAPH,
) -> list[str]:
    """Wrap `text` after a coloured label. Paths and test ids stay whole, so that they can be copied."""
    margin = " " * (len(label) if indent is None else indent)
    lines = textwrap.wrap(
        " ".join(printable_lines(clip(text, longest))),
        WIDTH,
        initial_indent=" " * len(label),
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    first, *rest = lines or [""]
    start = paint(label, colour, bold=True) if label else ""
    return [start + paint(first[len(label) :], dim=dim), *(paint(line, dim=dim) for line in rest)]


def screen(*sections: Iterable[str]) -> str:
    """The sections that have lines, with a blank line between them."""
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"


def diff(lines: Iterable[str], margin: str) -> list[str]:
    return [paint(margin + line, {"-": "red", "+": "green"}.get(line[:1])) for line in lines]


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], limit: int | None = None) -> list[str]:
    cells = [[terminal(clip(cell, LONGEST_LINE)) if isinstance(cell, str) else cell for cell in row] for row in rows]
    rest = [paint(f"and {len(cells) - limit:,} more", dim=True)] if limit and len(cells) > limit else []
    if not cells:
        return []
    # The pre-commit hook prints through this module, but never a table, and tabulate is slow to import.
    from tabulate import tabulate  # noqa: PLC0415

    text_columns = [index for index, cell in enumerate(cells[0]) if isinstance(cell, str)]
    head, rule, *body = tabulate(cells[:limit], headers, intfmt=",", disable_numparse=text_columns).split("\n")
    return [paint(head, bold=True), paint(rule, dim=True), *body, *rest]
