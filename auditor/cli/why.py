"""`auditor why`: one test's history and bucket, or the evidence for one symbol or line."""

import click

from auditor.cli.options import PatchRequest, patch_options, style_option
from auditor.cli.printing import show

CHAINS_SHOWN = 5


@click.command()
@click.argument("name", metavar="TEST|SYMBOL|PATH:LINE")
@patch_options
@click.option("--all", "show_all", is_flag=True, help=f"Show every chain, not the first {CHAINS_SHOWN}.")
@click.option("--no-history", is_flag=True, help="Don't trace the test back through the target's commits.")
@style_option
def command(name: str, request: PatchRequest, show_all: bool, no_history: bool, style: str) -> None:
    """For a test: its bucket, its history, and the changed code that it reaches. For a symbol or a line: its
    evidence, and the tests that reach it, with the chain from each. The end of a name is enough if it is unique.

    \b
    Examples:
      auditor why tests/test_book.py::test_fee
      auditor why shop.book.fee
      auditor why src/shop/book.py:12
      auditor why Order.total --all --base origin/main
    """
    from auditor.engine.audit import Audit
    from auditor.history.why import explain
    from auditor.history.why_line import PLACE, explain_line
    from auditor.report import json, why

    audit, limit = Audit(request.open()), None if show_all else CHAINS_SHOWN
    story: why.Story
    if place := PLACE.fullmatch(name.strip().removeprefix("./")):
        story = explain_line(audit, place["path"], int(place["line"]), limit, with_history=not no_history)
    else:
        story = explain(audit, name, limit, with_history=not no_history)
    show(json.render(story) if style == "json" else why.render(story))
