"""Time `auditor verify` beside plain pytest and another tool that mutates a diff, on some repositories' last changes.

    python benchmarks/verify_speed.py '{checkout}.venv/bin/python' CHECKOUT... \\
        --peer "catchscore --base {base} -j 2 --pytest '{python} -m pytest'" --peer-mutated 'Injected [1-9]'

PYTHON is an interpreter with the test dependencies, in which the CHECKOUT is installed as editable. This runs the
repositories' code, and checks out each change in its CHECKOUT, which must be clean. Changes whose tests fail under
plain pytest are passed over. Every tool starts with no bytecode and no cache. Run it on an otherwise idle machine.
"""

import contextlib
import os
import re
import resource
import shlex
import signal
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


class Change(NamedTuple):
    base: str
    head: str
    statements: int


class Peer(NamedTuple):
    command: str
    mutated: str  # a pattern that its output matches if it made a mutant
    patience: float | None  # it is stopped after this many times what `verify` took


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    status: int | None  # None if it was stopped
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s ({self.cpu_seconds:5.1f} s CPU)"


class Comparison(NamedTuple):
    plain_runs: float
    speed_up: float | None  # None if no peer gave an answer; a lower bound if it was stopped
    peer_was_idle: bool = False


def git(checkout: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=checkout, capture_output=True, text=True, check=True).stdout.strip()


def changes_with_statements(checkout: Path, revisions: list[str]) -> Iterator[Change]:
    repo = Repository.open(checkout)
    for commit in list(repo.commits("--first-parent", "--min-parents=1", *revisions)):
        base, *_ = commit.parents
        if statements := Patch(repo, find_revisions(repo, base, commit.id), Options()).statements:
            yield Change(base, commit.id, len(statements))


def timed(command: list[str], checkout: Path, python: str, limit: float | None = None) -> Timing:
    """With `python`'s environment first on PATH, as if it were active."""
    git(checkout, "clean", "-qfdX", "--", ":(glob)**/__pycache__/**", ":(glob)**/.pytest_cache/**")
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        # In a used temporary folder pytest would spend its time removing what earlier runs left.
        environment = os.environ | {"AUDITOR_CACHE_DIR": cache, "TMPDIR": temporary, "PYTHONDONTWRITEBYTECODE": ""}
        environment["PATH"] = os.path.dirname(python) + os.pathsep + environment["PATH"]
        cpu, started = cpu_of_children(), time.perf_counter()
        status, output = run_within(limit, command, checkout, environment)
        return Timing(time.perf_counter() - started, cpu_of_children() - cpu, status, output)


def run_within(
    limit: float | None, command: list[str], folder: Path, environment: dict[str, str]
) -> tuple[int | None, str]:
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0
    ) as process:
        try:
            output, _ = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return None, ""
    return process.returncode, output.decode(errors="replace")


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(checkout: Path, python: str, peer: Peer | None, commits: tuple[str, ...]) -> Generator[Comparison]:
    if git(checkout, "status", "--porcelain", "--untracked-files=no"):
        raise click.UsageError(f"{checkout} has uncommitted changes.")
    start = git(checkout, "branch", "--show-current") or git(checkout, "rev-parse", "HEAD")
    failures = 0
    try:
        for change in changes_with_statements(checkout, ["--no-walk", *commits] if commits else [start]):
            git(checkout, "checkout", "-q", "--detach", change.head)
            plain = timed([python, "-m", "pytest", "-q", "-x"], checkout, python)
            if not plain.status:
                yield compare_change(checkout, python, peer, change, plain)
                continue
            click.echo(f"{checkout.name} {change.head[:8]} fails under plain pytest")
            failures += 1
            if failures == MAX_FAILURES:
                return
    finally:
        git(checkout, "checkout", "-q", start)


def compare_change(checkout: Path, python: str, peer: Peer | None, change: Change, plain: Timing) -> Comparison:
    arguments = ["verify", "--base", change.base, "--head", change.head, "--python", python]
    ours = timed([sys.executable, "-P", "-m", "auditor", *arguments], checkout, python)
    if ours.status not in (0, 1):
        raise click.ClickException(f"`verify` gave no verdict on {checkout.name} {change.head[:8]}.\n{ours.output}")
    line = f"{checkout.name} {change.head[:8]} {change.statements:4} statements, pytest {plain} verify {ours}"
    found = Comparison(ours.seconds / plain.seconds, speed_up=None)
    if peer:
        command = shlex.split(peer.command.format(base=change.base, python=python))
        theirs = timed(command, checkout, python, peer.patience and peer.patience * ours.seconds)
        line += f" peer {theirs}"
        found = found._replace(speed_up=theirs.seconds / ours.seconds)
        if theirs.status is None:
            line += " and was stopped"
        elif theirs.status:
            line, found = f"{line} and failed", found._replace(speed_up=None)
        elif not re.search(peer.mutated, theirs.output):
            line, found = f"{line} and mutated nothing", found._replace(peer_was_idle=True)
    click.echo(line)
    return found


def show_median(values: list[float], meaning: str) -> None:
    if values:
        click.echo(f"Median of {len(values)}: {statistics.median(values):.2f} {meaning}.")


@click.command(help=__doc__)
@click.argument("python")
@click.argument("checkouts", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer", "command", help="The other tool's command, with {base} and {python} to fill in.")
@click.option("--peer-mutated", "mutated", default="", help="A pattern that its output matches if it made a mutant.")
@click.option("--patience", type=float, help="Stop it at this many times `verify`'s time. A lower median is exact.")
@click.option("--limit", default=2, help="How many changes to time in each checkout.")
@click.option("--commit", "commits", multiple=True, help="Time these changes of one checkout, rather than the last.")
def main(
    python: str,
    checkouts: tuple[Path, ...],
    command: str | None,
    mutated: str,
    patience: float | None,
    limit: int,
    commits: tuple[str, ...],
) -> None:
    peer = Peer(command, mutated, patience) if command else None
    found: list[Comparison] = []
    for checkout in checkouts:
        interpreter = os.path.abspath(python.format(checkout=checkout))
        with contextlib.closing(compare(checkout, interpreter, peer, commits)) as comparisons:
            found += islice(comparisons, len(commits) or limit)
    show_median([each.plain_runs for each in found], "plain pytest runs")
    show_median([each.speed_up for each in found if each.speed_up], "times as fast as the peer")
    busy = [each.speed_up for each in found if each.speed_up and not each.peer_was_idle]
    show_median(busy, "times as fast as the peer, where it made a mutant")


if __name__ == "__main__":
    main()
