"""Results go to standard output, and remarks to standard error. A reader that leaves early changes no exit status."""

import contextlib
import os
from collections.abc import Iterable

import click

from auditor.errors import AuditError
from auditor.report.console import paint


def show(text: str) -> None:
    """Print styled text. click drops the colour unless this is a terminal."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    try:
        click.echo(text, nl=False, color=False if plain else None)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise AuditError(f"Cannot print: {error.strerror}.", "Send the output somewhere else.") from error


def show_lines(styled: Iterable[str]) -> None:
    show("".join(f"{line}\n" for line in styled))


def say(*lines: str) -> None:
    """Print plain lines, which may quote the repository."""
    show_lines(map(paint, lines))


def remark(line: str) -> None:
    with contextlib.suppress(BrokenPipeError):
        click.echo(paint(line), err=True)
