"""`auditor demo`: watch a self-graded patch being caught."""

import contextlib
import tempfile
from pathlib import Path

import click

from auditor.cli.printing import show
from auditor.errors import AuditError


@click.command()
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Build the repository in this new folder and leave it there.",
)
def command(keep: Path | None) -> None:
    """Build a small repository, and audit four patches to it. pytest passes on all four; three hide a bug.

    It works offline, and touches nothing outside its own folder and the cache.

    \b
    Examples:
      auditor demo
      auditor demo --keep shop
    """
    from auditor.cli.demo_story import tell

    if keep and keep.exists() and any(keep.iterdir()):
        raise AuditError(f"{keep} is not empty.", "Give `--keep` a new folder.")
    with contextlib.nullcontext(keep) if keep else tempfile.TemporaryDirectory(prefix="auditor-demo-") as folder:
        for lines in tell(Path(folder)):
            show("\n".join(lines) + "\n\n")
    if keep:
        show(f"Each patch is a branch in {click.format_filename(keep)}. Try `auditor check --head cover-up` there.\n")
    else:
        show("Now run `auditor check` in a repository of your own. It needs no set-up.\n")
