"""What the commands that keep records have in common."""

from collections.abc import Iterable

import click

from auditor.cli.output import show
from auditor.report.console import paint

base_option = click.option(
    "--base", metavar="REF", help="The target branch. Default: from CI, else the default branch."
)
listing_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)


def say(*lines: str) -> None:
    """Print plain lines, which may quote the repository."""
    show_lines(map(paint, lines))


def show_lines(styled: Iterable[str]) -> None:
    show("".join(f"{line}\n" for line in styled))
