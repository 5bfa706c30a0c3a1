"""Markdown building blocks that stay within what a code host will show."""

import os
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from auditor.report.safe import markdown, markdown_code
from auditor.report.wording import LONGEST_LINE, clip, place

# A pull request comment holds 65,536 characters, and a step summary over 1 MiB is dropped whole.
TABLE_BYTES = 5_000


def prose(text: str, length: int = LONGEST_LINE) -> str:
    return markdown(clip(text, length))


def code(text: str) -> str:
    return markdown_code(clip(text, LONGEST_LINE))


def file_link(path: str, commit: str | None, line: int | None = None, label: str | None = None) -> str:
    """A file's name. In CI, where the repository's address is known, it links to the file at `commit`."""
    name, files = code(label or place(path, line)), _files_url()
    if not (files and commit) or os.path.isabs(path):
        return name
    return f"[{name}]({files}/{commit}/{quote(path, errors='surrogateescape')}{f'#L{line}' if line else ''})"


def _files_url() -> str | None:
    if (server := os.environ.get("GITHUB_SERVER_URL")) and (repository := os.environ.get("GITHUB_REPOSITORY")):
        return f"{server}/{repository}/blob"
    project = os.environ.get("CI_PROJECT_URL")
    return f"{project}/-/blob" if project else None


def fitting(blocks: Iterable[str], room: int) -> list[str]:
    """The first blocks that together take at most `room` bytes."""
    kept = []
    for block in blocks:
        room -= len(block.encode()) + 2
        if room < 0:
            break
        kept.append(block)
    return kept


def remainder(number: int) -> str:
    return f"{number:,} more in the JSON report."


def table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Text cells must be safe already. Numbers are aligned to the right."""
    if not rows:
        return ""
    rules = ["--:" if isinstance(cell, int) else "---" for cell in rows[0]]
    body = fitting(map(_row, rows), TABLE_BYTES)
    rest = ["", remainder(len(rows) - len(body))] if len(body) < len(rows) else []
    return "\n".join([_row([header.capitalize() for header in headers]), _row(rules), *body, *rest])


def _row(cells: Sequence[object]) -> str:
    # A bar ends a cell even inside a code span.
    texts = (f"{cell:,}" if isinstance(cell, int) else str(cell).replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(texts)} |"


def folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block) + "\n"
