"""Time `auditor verify` beside plain pytest and another tool that mutates a diff, on some repositories' last changes.

    python benchmarks/verify_speed.py PYTHON CHECKOUT... \\
        --peer "catchscore --base {base} -j 2 --pytest '{python} -m pytest'"

PYTHON is an interpreter with the test dependencies, in which each CHECKOUT is installed as editable. This runs the
repositories' code, and checks out each change in its CHECKOUT, which must be clean. Changes whose tests fail under
plain pytest are passed over. Every tool starts with no bytecode and no cache. Run it on an otherwise idle machine.
"""

import contextlib
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions

MAX_FAILURES = 5  # in one checkout; more suggest that the environment does not suit it


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    status: int
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s ({self.cpu_seconds:5.1f} s CPU)"


class Comparison(NamedTuple):
    plain: Timing
    ours: Timing
    peer: Timing | None


def git(checkout: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=checkout, capture_output=True, text=True, check=True).stdout.strip()


def changes_with_statements(checkout: Path, revisions: list[str]) -> Iterator[tuple[str, str]]:
    repo = Repository.open(checkout)
    for commit in list(repo.commits("--first-parent", "--min-parents=1", *revisions)):
        base, *_ = commit.parents
        if Patch(repo, find_revisions(repo, base, commit.id), Options()).statements:
            yield base, commit.id


def timed(command: list[str], checkout: Path) -> Timing:
    git(checkout, "clean", "-qfdX", "--", ":(glob)**/__pycache__/**", ":(glob)**/.pytest_cache/**")
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as temporary:
        # In a used temporary folder pytest would spend its time removing what earlier runs left.
        environment = os.environ | {"AUDITOR_CACHE_DIR": cache, "TMPDIR": temporary, "PYTHONDONTWRITEBYTECODE": ""}
        cpu, started = cpu_of_children(), time.perf_counter()
        done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=False)
        return Timing(time.perf_counter() - started, cpu_of_children() - cpu, done.returncode, done.stdout)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(checkout: Path, python: str, peer: str | None, commits: tuple[str, ...]) -> Generator[Comparison]:
    if git(checkout, "status", "--porcelain", "--untracked-files=no"):
        raise click.UsageError(f"{checkout} has uncommitted changes.")
    start = git(checkout, "branch", "--show-current") or git(checkout, "rev-parse", "HEAD")
    failures = 0
    try:
        for base, head in changes_with_statements(checkout, ["--no-walk", *commits] if commits else [start]):
            git(checkout, "checkout", "-q", "--detach", head)
            plain = timed([python, "-m", "pytest", "-q", "-x"], checkout)
            if plain.status:
                click.echo(f"{checkout.name} {head[:8]} fails under plain pytest")
                failures += 1
                if failures == MAX_FAILURES:
                    return
                continue
            arguments = ["verify", "--base", base, "--head", head, "--python", python, "--format", "json"]
            ours = timed([sys.executable, "-P", "-m", "auditor", *arguments], checkout)
            theirs = timed(shlex.split(peer.format(base=base, python=python)), checkout) if peer else None
            report = json.loads(ours.output)
            line = f"{checkout.name} {head[:8]} {len(report['statements']):4} statements {report['verdict']:9}"
            line += f" pytest {plain} verify {ours}"
            if theirs:
                line += f" peer {theirs}" + " and failed" * bool(theirs.status)
            click.echo(line)
            yield Comparison(plain, ours, theirs)
    finally:
        git(checkout, "checkout", "-q", start)


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, dir_okay=False))
@click.argument("checkouts", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer", help="The other tool's command, with {base} and {python} to fill in.")
@click.option("--limit", default=3, help="How many changes to time in each checkout.")
@click.option("--commit", "commits", multiple=True, help="Time these changes of one checkout, rather than the last.")
def main(python: str, checkouts: tuple[Path, ...], peer: str | None, limit: int, commits: tuple[str, ...]) -> None:
    found: list[Comparison] = []
    for checkout in checkouts:
        with contextlib.closing(compare(checkout, os.path.abspath(python), peer, commits)) as comparisons:
            found += islice(comparisons, len(commits) or limit)
    if plain_runs := [each.ours.seconds / each.plain.seconds for each in found]:
        click.echo(f"Median of {len(plain_runs)}: {statistics.median(plain_runs):.2f} plain pytest runs.")
    if speed_ups := [each.peer.seconds / each.ours.seconds for each in found if each.peer and not each.peer.status]:
        click.echo(f"Median of {len(speed_ups)}: {statistics.median(speed_ups):.2f} times as fast as the peer.")


if __name__ == "__main__":
    main()
