"""`auditor check`: the pre-merge gate, and with `--staged` the pre-commit hook."""

from collections.abc import Sequence

import click
from msgspec.structs import replace

from auditor.cli.options import PatchRequest, patch_options
from auditor.cli.output import Output, emit, output_options
from auditor.engine.result import Report


@click.command(short_help="Say which tests may vote on a patch, and give a verdict.")
@patch_options
@click.option("--staged", is_flag=True, help="Audit the index, and fail only on errors about records.")
@output_options()
def command(request: PatchRequest, staged: bool, outputs: Sequence[Output]) -> None:
    """Say which tests may vote on a patch, whether they reach what it changed, and what it did to them.

    Runs none of the audited code. Exits 0 if the patch may merge, 1 if it may not, and 2 if there is no answer.

    \b
    Examples:
      auditor check
      auditor check --base origin/main --head my-branch
      auditor check --format json
      auditor check --format sarif=audit.sarif --format markdown=audit.md
      auditor check --staged
    """
    if staged and request.head:
        raise click.UsageError("--staged audits the index, so it takes no --head.")
    if all(output.format in ("text", "full") for output in outputs):
        request = replace(request, options=replace(request.options, with_chains=False))
    emit(lambda: _audit_staged(request) if staged else _audit(request), outputs, request.options.approve)


def _audit(request: PatchRequest) -> Report:
    from auditor.engine.result_cache import audit_once

    return audit_once(request.open())


def _audit_staged(request: PatchRequest) -> Report:
    from auditor.engine.hook import audit_staged
    from auditor.git.repository import Repository

    return audit_staged(Repository.open(request.repo_path), request.base, request.options)
