"""`auditor history`: the gate, replayed over past changes."""

import contextlib
import sys
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from auditor.cli.options import bundle, ledgers_option, repo_option, today_option
from auditor.cli.output import HISTORY_FORMATS, Output, announce, for_outputs, output_options, write
from auditor.engine.options import Options
from auditor.git.repository import Repository
from auditor.history.record import Record, TipState
from auditor.history.result import Unit
from auditor.history.steps import WalkStep
from auditor.history.walk import HistoryRequest, replay_history
from auditor.report.history.summary import headline

if TYPE_CHECKING:
    from auditor.engine.workspace import Workspace

_SECONDS_BETWEEN_LOG_LINES = 30


@click.command()
@click.argument("revisions", metavar="[RANGE]", default="HEAD")
@repo_option
@click.option("--limit", "-n", type=click.IntRange(min=1), metavar="N", help="Only the newest N changes.")
@click.option(
    "--since", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Only changes from this UTC day on."
)
@click.option(
    "--unit", type=click.Choice(["pr", "commit"]), default="pr", show_default=True, help="What one change is."
)
@bundle("options", Options, ledgers_option, today_option)
@output_options(HISTORY_FORMATS)
def command(
    revisions: str,
    repo_path: Path,
    limit: int | None,
    since: datetime | None,
    unit: Unit,
    options: Options,
    outputs: Sequence[Output],
) -> None:
    """Judge each past change by the records of its day, and say what is still open.

    RANGE is TIP or START..TIP, and HEAD by default. Runs none of the audited code. Exits 0 whatever it finds.

    \b
    Examples:
      auditor history --limit 100
      auditor history v1.0..main --unit commit
      auditor history --since 2026-01-01 --output history.html
    """
    request = HistoryRequest(range=revisions, unit=unit, limit=limit, since=since.date() if since else None)
    # No format of this command lists every test.
    options = replace(for_outputs(outputs, options), with_tests=False)
    repo = Repository.open(repo_path)
    analyses = _Analyses(repo, options)
    history = replay_history(repo, request, options, analyses.audit_steps, analyses.inspect_tip)
    write(history, outputs, "auditor.report.history")
    announce(headline(history), outputs)


class _Analyses:
    """Imports the engine on first use. A history that is wholly in the cache never needs it."""

    def __init__(self, repo: Repository, options: Options) -> None:
        self._repo = repo
        self._options = options

    @cached_property
    def _workspace(self) -> "Workspace":
        from auditor.engine.workspace import Workspace

        return Workspace(self._repo)

    def audit_steps(self, steps: Sequence[WalkStep]) -> Generator[Record, None, None]:
        from auditor.history.workers import audit_changes

        with contextlib.closing(audit_changes(self._workspace, steps, self._options)) as records:
            yield from _progress(records, len(steps))

    def inspect_tip(self, tip: str, records: Sequence[Record]) -> TipState:
        from auditor.history.tip import inspect_tip

        return inspect_tip(self._workspace, tip, records, self._options)


def _progress(records: Iterator[Record], total: int) -> Iterator[Record]:
    """A bar on a terminal. A CI log gets a line now and then, and a short run none."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its watching thread would make the fork for the second process unsafe.
    pause = 0.1 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES
    bar = tqdm(
        records, "Auditing", total, unit="change", leave=False, miniters=1, mininterval=pause, delay=max(pause, 1)
    )
    return iter(bar)
