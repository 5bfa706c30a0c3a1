"""Run `auditor verify` on a repository's last production changes, and time it against plain pytest.

    python benchmarks/verify_history.py REPOSITORY PYTHON [--limit 20] [--timed 3]

PYTHON is an interpreter with the repository's test dependencies. This runs the repository's code.
The first few passing patches are also run by plain pytest, in a fresh clone as CI would.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions


def production_changes(repository: Path) -> Iterator[tuple[str, str]]:
    repo = Repository.open(repository)
    for commit in repo.commits("--first-parent", "--min-parents=1", "HEAD"):
        if Patch(repo, find_revisions(repo, commit.parents[0], commit.id), Options()).changes_production:
            yield commit.parents[0], commit.id


def timed(command: list[str], folder: Path, **variables: str) -> tuple[float, bytes]:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, check=False)
    return time.perf_counter() - started, done.stdout


def plain_pytest(repository: Path, python: str, commit: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "-q", "--detach", commit], check=True)
        return timed([python, "-m", "pytest", "-q"], Path(folder), PYTHONPATH=f"{folder}/src")[0]


@click.command(help=__doc__)
@click.argument("repository", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("python", type=click.Path(exists=True, dir_okay=False))
@click.option("--limit", default=20, help="How many changes to verify.")
@click.option("--timed", "to_time", default=3, help="How many passing patches to time against plain pytest.")
def main(repository: Path, python: str, limit: int, to_time: int) -> None:
    python = os.path.abspath(python)
    verdicts: Counter[str] = Counter()
    for base, head in list(islice(production_changes(repository), limit)):
        arguments = ["verify", "--base", base, "--head", head, "--python", python, "--format", "json"]
        with tempfile.TemporaryDirectory() as cold_cache:
            seconds, output = timed(
                [sys.executable, "-m", "auditor", *arguments], repository, AUDITOR_CACHE_DIR=cold_cache
            )
        report = json.loads(output)
        verdicts[report["verdict"]] += 1
        failures = [finding for finding in report["findings"] if finding["rule"] == "voter-failed"]
        line = f"{head[:10]} {report['verdict']:9} {seconds:5.1f} s {report['run'] and report['run']['outcomes']}"
        if to_time and not failures and report["verdict"] != "void":
            to_time -= 1
            line += f", {seconds / plain_pytest(repository, python, head):.2f} times plain pytest"
        click.echo(line)
        for problem in (*(each["message"] for each in failures), *(each["problem"] for each in report["obstacles"])):
            click.echo(f"    {problem}")
    click.echo(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
