"""`auditor replay`: repeat recorded runs, and compare."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from auditor.cli.main import NO_ANSWER
from auditor.cli.options import base_option, bundle, ledgers_option, repo_option, style_option, today_option
from auditor.cli.printing import show
from auditor.cli.run_options import before_running, run_options
from auditor.engine.options import Options
from auditor.errors import AuditError
from auditor.report import json
from auditor.report.safe import terminal_block
from auditor.run.options import RunOptions

if TYPE_CHECKING:
    from auditor.run.replay import ReplayResult

SCHEMA = "provenance-auditor/replay/v1"
ANSWERED = ("reproduced", "mismatch")
STATUSES = (*ANSWERED, "skipped", "void")


@click.command()
@click.argument("records", nargs=-1, required=True, type=click.Path(path_type=Path))
@repo_option
@base_option
@click.option("--head", metavar="REF", help="The patch that the record should be about. Default: the recorded one.")
@bundle("options", Options, ledgers_option, today_option)
@run_options
@click.option("--pytest-args", default="", type=shlex.split, metavar="WORDS", help="Those that `verify` was given.")
@style_option
def command(
    records: Sequence[Path],
    repo_path: Path,
    base: str | None,
    head: str | None,
    options: Options,
    running: RunOptions,
    style: str,
) -> None:
    """Repeat runs made by `verify --record`, with credentials and prompts removed from the environment.

    Exits 0 if every run was reproduced and passed, 1 if one was not, and 2 if one was skipped or could not be run.
    This runs the patch's code with your rights. It is not a sandbox.

    \b
    Examples:
      auditor replay run.json
      auditor replay runs/*.json --format json
    """
    before_running()
    from auditor.git.repository import Repository
    from auditor.run.record import read_record
    from auditor.run.replay import ReplayResult, recorded_patch, replay

    repo = Repository.open(repo_path)
    replays = []
    for path in records:
        try:
            record = read_record(path)
            patch = recorded_patch(repo, record, base, head, msgspec.structs.replace(options, with_tests=True))
            found = replay(patch, record, running)
        except AuditError as error:
            found = ReplayResult(status="void", notes=(error.problem, error.remedy))
        replays.append(msgspec.structs.replace(found, record=str(path)))
    counts = Counter[str](each.status for each in replays)
    tally = {status: counts[status] for status in STATUSES} | {"passed": sum(each.passed for each in replays)}
    if style == "json":
        show(json.render({"schema": SCHEMA, "records": replays, "tally": tally}))
    else:
        total = [", ".join(f"{count} {name}" for name, count in tally.items())] if len(replays) > 1 else []
        show(terminal_block("\n".join([*map(_describe, replays), *total, ""])))
    click.get_current_context().exit(_exit_status(replays))


def _describe(replay: "ReplayResult") -> str:
    both = f"{'' if replay.reproduced else 'NOT '}reproduced, {'' if replay.passed else 'NOT '}passed"
    answer = both if replay.status in ANSWERED else replay.status
    details = [*(f"{each.kind}: {each.message}" for each in replay.mismatches), *replay.notes]
    return "\n  ".join([f"{replay.record}: {answer}", *details])


def _exit_status(replays: Sequence["ReplayResult"]) -> int:
    answered = [each for each in replays if each.status in ANSWERED]
    if not all(each.reproduced and each.passed for each in answered):
        return 1
    return 0 if len(answered) == len(replays) else NO_ANSWER
