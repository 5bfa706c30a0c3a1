"""`auditor verify`: run the voters and the probes on the patch's code."""

from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from auditor.cli.options import PatchRequest, patch_options
from auditor.cli.output import Output, emit, for_outputs, output_options
from auditor.cli.run_options import before_running, run_options
from auditor.engine.result import Report
from auditor.run.options import RunOptions


@click.command()
@patch_options
@run_options
@click.option("--affected", is_flag=True, help="Run only the tests that reach the change.")
@click.option(
    "--budget",
    type=click.FloatRange(min=0, max=10**6),
    metavar="SECONDS",
    help="The time for breaking statements. Default: 120, plus a quarter of what the tests took.",
)
@click.option("--fixes", multiple=True, metavar="PROPERTY", help="Its reproducer must fail on the base and pass now.")
@click.option(
    "--redact", is_flag=True, help="Keep the properties' source, cases and counterexamples out of the report."
)
@click.option("--record", type=click.Path(dir_okay=False, path_type=Path), help="Write a record for `auditor replay`.")
@output_options()
@click.argument("pytest_args", nargs=-1, metavar="[-- PYTEST_ARGS]")
def command(request: PatchRequest, running: RunOptions, record: Path | None, outputs: Sequence[Output]) -> None:
    """Do all that `check` does, then run the base's tests and the ledgers' properties on the patch's code. Break each
    changed statement, and see who notices.

    This runs the patch's code, and altered versions of it, with your rights. It is not a sandbox.

    \b
    Examples:
      auditor verify
      auditor verify --python .venv --affected
      auditor verify -- -n auto -m "not slow"
      auditor verify --fixes inv-cap --record run.json
      auditor verify --ledgers /srv/held-out/ledgers --redact
    """
    options = for_outputs(outputs, request.options)
    request = replace(request, options=replace(options, with_tests=options.with_tests or record is not None))
    emit(lambda: _verify(request, running, record), outputs, request.options.approve)


def _verify(request: PatchRequest, running: RunOptions, record: Path | None) -> Report:
    from auditor.engine.warming import warming_cache

    repo, revisions, options = request.resolve()
    before_running()
    from auditor.run.process.host import early_host

    with early_host(running.python, revisions.head) as host:
        with warming_cache(repo, revisions):
            from auditor.engine.patch import Patch
            from auditor.run.verify import verify

        return verify(Patch(repo, revisions, options), running, record, host)
