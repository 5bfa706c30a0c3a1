"""Safe, styled lines for a terminal. Whoever prints them drops the colour when it is not one."""

import textwrap
from collections.abc import Iterable, Sequence

import click

from auditor.report.safe import printable_lines, terminal
from auditor.report.wording import count

WIDTH = 100
LONGEST_LINE = 200
LONGEST_PARAGRAPH = 2000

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


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def paragraph(
    text: str, *, label: str = "", colour: str | None = None, indent: int | None = None, dim: bool = False
) -> list[str]:
    """Wrap `text` after a coloured label. Paths and test ids stay whole, so that they can be copied."""
    margin = " " * (len(label) if indent is None else indent)
    lines = textwrap.wrap(
        clip(" ".join(printable_lines(text)), LONGEST_PARAGRAPH),
        WIDTH,
        initial_indent=" " * len(label),
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    first, *rest = lines or [""]
    start = paint(label, colour, bold=True) if label else ""
    return [start + paint(first[len(label) :], dim=dim), *(paint(line, dim=dim) for line in rest)]


def excerpt(text: str | None, gutter: str, colour: str | None, limit: int) -> list[str]:
    if not text:
        return []
    lines = printable_lines(text.strip("\n"))
    shown = [paint(gutter + clip(line, LONGEST_LINE), colour) for line in lines[:limit]]
    if len(lines) > limit:
        shown.append(paint(f"{gutter}... {count(len(lines) - limit, 'more line')}", dim=True))
    return shown


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [[terminal(clip(cell, LONGEST_LINE)) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if not cells:
        return []
    from tabulate import tabulate  # slow to import, and the pre-commit hook prints no table

    text_columns = [index for index, cell in enumerate(cells[0]) if isinstance(cell, str)]
    head, rule, *body = tabulate(cells, headers, intfmt=",", disable_numparse=text_columns).split("\n")
    return [paint(head, bold=True), paint(rule, dim=True), *body]
