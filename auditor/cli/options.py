"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import Struct

from auditor.engine.options import Options
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions, find_revisions

if TYPE_CHECKING:
    from auditor.engine.patch import Patch

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]


def bundle(name: str, build: Callback, *options: Decorator) -> Decorator:
    """Add `options` to a command. Its arguments that `build` takes become one, called `name`."""

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def gather(**values: Any) -> Any:
            given = {key: values.pop(key) for key in inspect.signature(build).parameters if key in values}
            return command(**values, **{name: build(**given)})

        wrapped: Callback = gather
        return functools.reduce(lambda inner, option: option(inner), reversed(options), wrapped)

    return decorate


repo_option = click.option(
    "--repo",
    "repo_path",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="The repository, bare or not. Default: the current folder.",
)
base_option = click.option(
    "--base", metavar="REF", help="The target branch. Default: from CI, else the default branch."
)
ledgers_option = click.option(
    "--ledgers", type=click.Path(), metavar="DIR|REF", help="Where the ledgers are kept. Default: ledgers/."
)
process_option = click.option(
    "--patch-process", multiple=True, metavar="LABEL", help="The agent or session that wrote the patch."
)
style_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)
require_option = click.option(
    "--require",
    type=click.Choice(["nothing", "tested", "guarded", "proven", "witnessed"]),
    help="What a patch needs to exit 0. Default: the policy's, else guarded.",
)
today_option = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=lambda _context, _option, moment: (moment or datetime.now(UTC)).date(),
    help="The date that freezes are judged by. Default: today, in UTC.",
)


class PatchRequest(Struct, frozen=True):
    repo_path: Path
    base: str | None
    head: str | None
    options: Options

    def open(self) -> "Patch":
        from auditor.engine.patch import Patch

        return Patch(*self.resolve())

    def resolve(self) -> tuple[Repository, Revisions, Options]:
        repo = Repository.open(self.repo_path)
        return repo, find_revisions(repo, self.base, self.head), self.options


patch_options = bundle(
    "request",
    PatchRequest,
    repo_option,
    base_option,
    click.option("--head", metavar="REF", help="The patch's tip. Default: HEAD with uncommitted work."),
    bundle("options", Options, process_option, ledgers_option, require_option, today_option),
    click.option("--approve", multiple=True, metavar="FINGERPRINT", help="Accept one finding. May be repeated."),
    click.option("--approve-all", is_flag=True, help="Accept every error and warning."),
)
