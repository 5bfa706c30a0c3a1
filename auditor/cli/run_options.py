"""The options that say how to run the project, shared by `verify` and `replay`."""

import os

import click

from auditor.cli.options import bundle
from auditor.cli.printing import remark
from auditor.errors import AuditError
from auditor.run.options import DEFAULT_PROBE_TIMEOUT, DEFAULT_REPEATS, DEFAULT_TIMEOUT, MAX_DEFAULT_JOBS, RunOptions

_SECONDS = click.FloatRange(min=0, max=10**6, min_open=True)

# It also takes up the command's own options that belong in RunOptions.
run_options = bundle(
    "running",
    RunOptions,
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
        "--jobs",
        type=click.IntRange(min=1, max=256),
        metavar="N",
        help=f"How many tests may run at once. Default: one for each core, up to {MAX_DEFAULT_JOBS}.",
    ),
    click.option(
        "--repeats",
        type=click.IntRange(min=0),
        default=DEFAULT_REPEATS,
        metavar="N",
        help=f"How often a failing test is repeated on each tree. Default: {DEFAULT_REPEATS}.",
    ),
)


def before_running() -> None:
    """Call this before importing auditor.run, which needs POSIX."""
    if os.name != "posix":
        raise AuditError("Running the project needs Linux or macOS.", "On Windows, use WSL, or `auditor check`.")
    remark("This runs the patch's code, and altered versions of it, with your rights. It is not a sandbox.")
