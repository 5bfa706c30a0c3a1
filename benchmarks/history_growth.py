"""Show whether a cold `auditor history` slows down or swells as it goes, on any repository. Linux only."""

import gc
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
from memory import memory_mib
from tabulate import tabulate

from auditor.engine.options import Options
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.history.steps import WalkStep, find_steps, parse_range
from auditor.history.workers import audit_in_turn

PARTS = 10


class PartCost(NamedTuple):
    cpu_ms: float  # for each change
    memory_mib: float  # after the part


def walk(repo: Path, parts: Sequence[Sequence[WalkStep]]) -> list[PartCost]:
    """Audit the parts in one process."""
    gc.disable()  # as the command does
    costs = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["AUDITOR_CACHE_DIR"] = cache
        workspace = Workspace(Repository.open(repo))
        for part in parts:
            start = sum(os.times()[:4])
            judged = sum(1 for _ in audit_in_turn(workspace, part, Options()))
            costs.append(PartCost(1000 * (sum(os.times()[:4]) - start) / judged, memory_mib(os.getpid())))
    return costs


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", type=click.IntRange(min=1), help="How many changes. Default: all.")
def main(repo: Path, limit: int | None) -> None:
    # A project grows, so later changes cost more anyway. Auditing the last part alone shows what the walk adds.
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


if __name__ == "__main__":
    main()
