"""`auditor brief`: write what an independent author needs to write properties for a patch."""

import os
import shlex
from pathlib import Path
from typing import BinaryIO

import click

from auditor.brief.brief import make_brief
from auditor.brief.templates import LEDGERS
from auditor.cli.options import PatchRequest, patch_options
from auditor.cli.printing import say
from auditor.errors import AuditError
from auditor.records.writing import write_atomically
from auditor.report.wording import some

_NAMED = 8


@click.command()
@patch_options
@click.option(
    "--output",
    "-o",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new or empty folder, outside the repository.",
)
@click.option(
    "--task", type=click.File("rb"), metavar="FILE", help="What the patch was meant to do. - is standard input."
)
def command(request: PatchRequest, folder: Path, task: BinaryIO | None) -> None:
    """Write the public signatures and docstrings of the code that lacks evidence, the sealed fixtures, and a ledger to
    fill in. It holds no body, diff, private name or test from the patch.

    \b
    Examples:
      auditor brief --output ../brief --task issue.md
      auditor verify --ledgers ../brief/ledgers
    """
    _refuse_if_in_use(folder)
    patch = request.open()
    brief = make_brief(patch, task.read() if task else None)
    for path, content in brief.files.items():
        write_atomically(folder / path, content)
    if brief.files:
        say(f"Wrote a brief for {some(brief.subjects, _NAMED)} to {folder}.")
    elif not brief.left_out:
        say("No changed code lacks evidence, so there is no brief to write.")
    if brief.left_out:
        say(f"No public name leads to {some(brief.left_out, _NAMED)}, so no brief can describe that.")
    if brief.files:
        say("Give it to someone who has not seen the patch. When it is filled in:")
        say(f"  auditor verify --ledgers {shlex.quote(str(folder / LEDGERS))}")
        if patch.repo.root and folder.resolve().is_relative_to(patch.repo.root):
            say("Move it out of the repository first: ledgers in the work tree are not held out.")


def _refuse_if_in_use(folder: Path) -> None:
    try:
        is_in_use = folder.exists() and bool(os.listdir(folder))
    except OSError as error:
        raise AuditError(f"Can't read {folder}: {error.strerror}.", "Name another folder.") from error
    if is_in_use:
        raise AuditError(f"{folder} is not empty, and may hold someone's work.", "Name a new folder.")
