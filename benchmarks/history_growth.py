"""Show whether a cold `auditor history` slows down or swells as it goes, on any repository. Linux only."""

import contextlib
import gc
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
from history_speed import AUDITOR, KIB_PER_MIB
from tabulate import tabulate

from auditor.engine.options import Options
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.history.steps import WalkStep, find_steps, parse_range
from auditor.history.workers import audit_in_turn

PARTS = 10
SECONDS_BETWEEN_SAMPLES = 0.5


def family(pid: int) -> list[int]:
    """A process and all below it."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # It may have ended meanwhile.
            parents[int(stat.parent.name)] = int(stat.read_bytes().rpartition(b")")[2].split()[1])
    found = [pid]
    for member in found:
        found += [child for child, parent in parents.items() if parent == member]
    return found


def memory_mib(pid: int) -> float:
    """The proportional set size of a family, git included, which counts a shared page once."""
    total = 0
    for member in family(pid):
        with contextlib.suppress(OSError):
            lines = Path(f"/proc/{member}/smaps_rollup").read_text().splitlines()
            total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return total / KIB_PER_MIB


def watch_command(repo: Path, limit: int | None) -> None:
    """Run the real command, on every core."""
    command = [AUDITOR, "history", "--format=json", *([f"--limit={limit}"] if limit else [])]
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"AUDITOR_CACHE_DIR": cache}
        child = subprocess.Popen(command, cwd=repo, env=environment, stdout=subprocess.DEVNULL)
        while child.poll() is None:
            peak = max(peak, memory_mib(child.pid))
            time.sleep(SECONDS_BETWEEN_SAMPLES)
    if child.returncode:
        raise click.ClickException(f"auditor history exited {child.returncode}")
    wall, cpu = time.perf_counter() - start, os.times().children_user + os.times().children_system
    click.echo(f"\nthe command: {wall:.0f} s, {cpu:.0f} s of CPU, at most {peak:.0f} MiB in all its processes together")


def walk(repo: Path, parts: Sequence[Sequence[WalkStep]]) -> list[tuple[float, float]]:
    """Audit the parts in one process. Gives each part's milliseconds of CPU per change, and the memory after it."""
    gc.disable()  # as the command does
    costs = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["AUDITOR_CACHE_DIR"] = cache
        workspace = Workspace(Repository.open(repo))
        for part in parts:
            start = sum(os.times()[:4])
            judged = sum(1 for _ in audit_in_turn(workspace, part, Options()))
            costs.append((1000 * (sum(os.times()[:4]) - start) / judged, memory_mib(os.getpid())))
    return costs


def compare_parts(repo: Path, limit: int | None) -> None:
    """A project grows, so later changes cost more anyway. Auditing the last part alone shows what the walk adds."""
    repository = Repository.open(repo)
    steps = find_steps(repository, parse_range(repository, "HEAD"), "pr", limit, None)[::-1]
    size = -(-len(steps) // PARTS)
    parts = [steps[start : start + size] for start in range(0, len(steps), size)]
    labels = [f"{part[0].commit.date:%Y-%m} to {part[-1].commit.date:%Y-%m}" for part in parts]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # each in a fresh process
        together, alone = pool.map(walk, [repo, repo], [parts, parts[-1:]])
    rows = [(label, *cost) for label, cost in zip([*labels, "the last part, alone"], together + alone, strict=True)]
    click.echo(f"{len(steps)} changes in one process, oldest first")
    click.echo(tabulate(rows, ["part", "CPU per change (ms)", "memory (MiB)"], floatfmt=".0f"))


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", type=click.IntRange(min=1), help="How many changes. Default: all.")
@click.option("--only", type=click.Choice(["memory", "time"]), help="Take just one of the two measurements.")
def main(repo: Path, limit: int | None, only: str | None) -> None:
    if only != "time":
        watch_command(repo, limit)
    if only != "memory":
        compare_parts(repo, limit)


if __name__ == "__main__":
    main()
