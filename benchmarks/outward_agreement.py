"""Compare the audit that works outward from the patch with the one that lists every test, on any repositories.

Verdicts, findings and statements must be equal. So must the tests that reach a changed symbol, wherever the search
backwards from it claims to have found them all.
"""

import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.reporting import report_on
from auditor.engine.sharing import shared_audit
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions


def answers(path: Path, commits: list[str], options: Options) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["AUDITOR_CACHE_DIR"] = cache
        workspace = Workspace(repo := Repository.open(path))
        for commit in commits:
            patch = Patch(repo, find_revisions(repo, f"{commit}^", commit), options, workspace)
            report = report_on(shared_audit(patch))
            found: dict[str, object] = {key: getattr(report, key) for key in ("verdict", "findings", "statements")}
            for each in patch.symbols:
                if each.change != "deleted" and (
                    options.with_tests or patch.reach.around(each.symbol).every_candidate is not None
                ):
                    found[each.id] = frozenset(patch.statically_reaching(each.symbol))
            yield found
            workspace.trim()


@click.command(help=__doc__)
@click.argument("repos", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", default=100, show_default=True, help="How many changes to Python files in each.")
def main(repos: tuple[Path, ...], limit: int) -> None:
    gc.disable()
    changes = symbols = differing = 0
    for path in repos:
        listing = ("rev-list", "--first-parent", "--min-parents=1", f"-{limit}", "HEAD", "--", ":(glob)**/*.py")
        commits = Repository.open(path).answer("--no-literal-pathspecs", *listing).split()[::-1]
        outward = list(answers(path, commits, Options()))
        for commit, short, full in zip(commits, outward, answers(path, commits, Options(with_tests=True)), strict=True):
            changes += 1
            symbols += len(short) - 3
            if keys := [key for key, value in short.items() if value != full[key]]:
                differing += 1
                click.echo(f"{path.name} {commit[:12]}: {', '.join(keys)}")
    click.echo(f"{changes} changes, {symbols} symbols with a complete search, {differing} changes that differ")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
