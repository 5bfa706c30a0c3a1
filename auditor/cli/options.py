"""The options that choose a patch, shared by every command that audits one."""

import functools
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.options import Options

if TYPE_CHECKING:
    from auditor.engine.patch import Patch

Callback = Callable[..., Any]

repo_option = click.option(
    "--repo",
    "repo_path",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="The repository, bare or not. Default: the current folder.",
)
ledgers_option = click.option(
    "--ledgers", type=click.Path(), metavar="DIR|REF", help="Read ledgers from here, not from the target's ledgers/."
)
require_option = click.option(
    "--require",
    type=click.Choice(["nothing", "guarded", "proven", "witnessed"]),
    help="What a patch needs to exit 0. Default: the policy's, else guarded.",
)
today_option = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=lambda _context, _option, moment: (moment or datetime.now(UTC)).date(),
    help="The date that freezes are judged by. Default: today, in UTC.",
)

_PATCH_OPTIONS = (
    repo_option,
    click.option("--base", metavar="REF", help="The target branch. Default: from CI, else the default branch."),
    click.option("--head", metavar="REF", help="The patch's tip. Default: HEAD with uncommitted work."),
    click.option("--patch-process", multiple=True, metavar="LABEL", help="The agent or session that wrote the patch."),
    ledgers_option,
    require_option,
    today_option,
    click.option("--approve", multiple=True, metavar="FINGERPRINT", help="Accept one finding. May be repeated."),
    click.option("--approve-all", is_flag=True, help="Accept every error and warning."),
    click.option(
        "--approval-label",
        metavar="NAME",
        help="On GitHub: accept them all if someone other than the author started this run by adding the label.",
    ),
)


class PatchRequest(Struct, frozen=True):
    repo_path: Path
    base: str | None
    head: str | None
    options: Options
    approval_label: str | None = None


def patch_options(command: Callback) -> Callback:
    """Add the options, and hand them to the command as one argument, `request`."""

    @functools.wraps(command)
    def gather(
        *, repo_path: Path, base: str | None, head: str | None, approval_label: str | None, **values: Any
    ) -> Any:
        given = {name: values.pop(name) for name in Options.__struct_fields__ if name in values}
        return command(request=PatchRequest(repo_path, base, head, Options(**given), approval_label), **values)

    return functools.reduce(lambda inner, option: option(inner), reversed(_PATCH_OPTIONS), gather)


def open_patch(request: PatchRequest) -> "Patch":
    from auditor.engine.patch import Patch
    from auditor.git.repository import Repository
    from auditor.git.revisions import find_revisions

    repo = Repository.open(request.repo_path)
    revisions = find_revisions(repo, request.base, request.head)
    options = request.options
    if request.approval_label:
        from auditor.cli.label import approved_by_label

        if approved_by_label(request.approval_label, revisions):
            options = replace(options, approve_all=True)
    return Patch(repo, revisions, options)
