"""The options that say how to run the project, shared by `verify` and `replay`."""

import functools
import os
from typing import Any

import click

from auditor.cli.options import Callback
from auditor.errors import AuditError
from auditor.run.options import DEFAULT_PROBE_TIMEOUT, DEFAULT_REPEATS, DEFAULT_TIMEOUT, RunOptions

_SECONDS = click.FloatRange(min=0, max=10**6, min_open=True)

_RUN_OPTIONS = (
    click.option("--python", metavar="PATH", help="The project's Python. Default: the active or local environment."),
    click.option("--setup", metavar="COMMAND", help="Run this in each tree first, to generate or compile files."),
    click.option("--timeout", type=_SECONDS, metavar="SECONDS", help=f"For each test. Default: {DEFAULT_TIMEOUT:g}."),
    click.option(
        "--probe-timeout",
        type=_SECONDS,
        default=DEFAULT_PROBE_TIMEOUT,
        metavar="SECONDS",
        help=f"For each call of a ledger's check. Default: {DEFAULT_PROBE_TIMEOUT:g}.",
    ),
    click.option(
        "--repeats",
        type=click.IntRange(min=0),
        default=DEFAULT_REPEATS,
        metavar="N",
        help=f"How often a failing test is repeated on each tree. Default: {DEFAULT_REPEATS}.",
    ),
)


def run_options(command: Callback) -> Callback:
    """Add the options, and hand them to the command as one argument, `running`, with any others that belong there."""

    @functools.wraps(command)
    def gather(**values: Any) -> Any:
        if os.name != "posix":
            raise AuditError("Running the project needs Linux or macOS.", "On Windows, use WSL, or `auditor check`.")
        given = {name: values.pop(name) for name in RunOptions.__struct_fields__ if name in values}
        return command(running=RunOptions(**given), **values)

    return functools.reduce(lambda inner, option: option(inner), reversed(_RUN_OPTIONS), gather)


def warn_of_running() -> None:
    click.echo("This runs the patch's code with your rights. It is not a sandbox.", err=True)
