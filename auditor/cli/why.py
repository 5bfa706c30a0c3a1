"""`auditor why`: one test's history and bucket, or one symbol's voters."""

import click

from auditor.cli.options import PatchRequest, patch_options, style_option
from auditor.cli.printing import show

CHAINS_SHOWN = 5


@click.command()
@click.argument("name", metavar="TEST_OR_SYMBOL")
@patch_options
@click.option("--all", "show_all", is_flag=True, help=f"Show every chain, not the first {CHAINS_SHOWN}.")
@click.option("--no-history", is_flag=True, help="Don't trace the test back through the target's commits.")
@style_option
def command(name: str, request: PatchRequest, show_all: bool, no_history: bool, style: str) -> None:
    """For a test: its bucket, its history, and the changed code that it reaches. For a symbol: the tests that
    reach it, with the chain from each. The end of a name is enough if it is unique.

    \b
    Examples:
      auditor why tests/test_book.py::test_fee
      auditor why shop.book.fee
      auditor why Order.total --all --base origin/main
    """
    from auditor.engine.audit import Audit
    from auditor.history.why import explain
    from auditor.report import json, why

    story = explain(Audit(request.open()), name, None if show_all else CHAINS_SHOWN, with_history=not no_history)
    show(json.render(story) if style == "json" else why.render(story))
