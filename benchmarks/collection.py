"""Compare the test ids that the auditor finds with those that pytest collects, parameters aside.

    python benchmarks/collection.py REPOSITORY PYTHON

PYTHON is an interpreter in which the repository's tests can be imported. This runs the repository's code.
"""

import subprocess
import time
from pathlib import Path

import click

from auditor.collect.suite import Suite
from auditor.git.repository import Repository
from auditor.syntax.store import SyntaxStore


def collected_by_pytest(root: Path, python: Path) -> set[str]:
    command = [str(python.absolute()), "-B", "-m", "pytest", "--collect-only", "--verbosity=-1", "--color=no"]
    done = subprocess.run([*command, "-p", "no:cacheprovider"], cwd=root, capture_output=True, text=True, check=False)
    if done.returncode:
        raise click.ClickException(f"pytest could not collect the suite:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    listing = done.stdout.partition("\n\n")[0]
    return {line.partition("[")[0] for line in listing.splitlines() if "::" in line}


@click.command(help=__doc__)
@click.argument("repository", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("python", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(repository: Path, python: Path) -> None:
    repo = Repository.open(repository)
    started = time.process_time()
    ours = set(Suite(repo.work_tree(), SyntaxStore(repo)).tests)
    spent = time.process_time() - started
    theirs = collected_by_pytest(repository, python)
    for test_id in sorted(ours ^ theirs):
        click.echo(f"only {'the auditor' if test_id in ours else 'pytest'}: {test_id}")
    agreed, either = len(ours & theirs), len(ours | theirs)
    click.echo(f"{agreed} of {either} ids agree ({agreed / max(either, 1):.2%}), in {spent:.2f} s of CPU")


if __name__ == "__main__":
    main()
