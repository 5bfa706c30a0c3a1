"""Time `auditor history` beside its peers and another checkout of the auditor, on any repository. Linux only."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence, Set
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
from history_growth import walk
from memory import KIB_PER_MIB, peak_mib
from tabulate import tabulate

from auditor.git.repository import Repository
from auditor.history.steps import find_steps, parse_range

AUDITOR = str(Path(sys.executable).with_name("auditor"))
TIMED_OUT = 124  # the status of `timeout`
CHANGES_CHECKED = 3  # at the middle of the ranking, and at its slow end


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float  # of the largest single process


def measure(commands: Sequence[Sequence[str]], repo: Path, cache: str = "") -> Cost:
    """Run the commands one after another. Status 1 is a finding, and anything higher is counted as a failure."""
    start, cpu, peak, failures = time.perf_counter(), 0.0, 0, 0
    for command in commands:
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            command, cwd=repo, env=os.environ | {"AUDITOR_CACHE_DIR": cache}, stdout=quiet, stderr=quiet
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        failures += child.returncode not in (0, 1, TIMED_OUT)
        cpu, peak = cpu + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
    if failures:
        click.echo(f"`{shlex.join(commands[0])}` and its like failed {failures} of {len(commands)} times", err=True)
    return Cost(time.perf_counter() - start, cpu, peak / KIB_PER_MIB)


def measure_cold(command: Sequence[str], repo: Path) -> Cost:
    with tempfile.TemporaryDirectory() as cache:
        return measure([command], repo, cache)


def measure_memory(command: Sequence[str], repo: Path, cache: str) -> float:
    """Of all its processes together. Sampling takes CPU, so this run is not timed."""
    environment = os.environ | {"AUDITOR_CACHE_DIR": cache}
    child = subprocess.Popen(command, cwd=repo, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = peak_mib(child)
    if child.returncode:
        raise click.ClickException(f"auditor history exited {child.returncode}")
    return peak


def show_slowest(repo: Path, limit: int, counted: Set[str]) -> None:
    """Rank the changes by their cost in one process's walk, and time a cold `check` of the middle and the slowest."""
    repository = Repository.open(repo)
    steps = find_steps(repository, parse_range(repository, "HEAD"), "pr", limit, None)[::-1]
    with ProcessPoolExecutor(1) as pool:
        costs = pool.submit(walk, repo, [[step] for step in steps]).result()
    in_walk = {step.commit.id: cost.cpu_ms / 1000 for step, cost in zip(steps, costs, strict=True)}
    ranked = sorted(counted, key=in_walk.__getitem__)
    middle = ranked[max(0, (len(ranked) - CHANGES_CHECKED) // 2) :][:CHANGES_CHECKED]

    def cold_check(commit: str) -> float:
        return measure_cold([AUDITOR, "check", "--base", f"{commit}^", "--head", commit], repo).wall

    median = statistics.median(map(cold_check, middle))
    slowest = {commit: cold_check(commit) for commit in ranked[-CHANGES_CHECKED:]}
    rows = [(commit[:8], in_walk[commit], wall, wall / median) for commit, wall in reversed(slowest.items())]
    click.echo(f"\na cold check of the median change to code or tests takes {median:.2f} s")
    headers = ["slowest change", "CPU in the walk (s)", "cold check (s)", "times the median"]
    click.echo(tabulate(rows, headers, floatfmt=".2f", disable_numparse=[0]))


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--limit", default=100, show_default=True, help="How many changes.")
@click.option("--runs", default=3, show_default=True, help="The median of this many runs is shown.")
@click.option("--peers", type=click.Path(exists=True), help="The folder with the peers' commands. Default: PATH.")
@click.option("--skip", multiple=True, type=click.Choice(["tampercheck", "checkwash"]), help="Leave a peer out.")
@click.option("--baseline", type=click.Path(exists=True, resolve_path=True), help="Another checkout of the auditor.")
@click.option("--slowest", is_flag=True, help="Also set the slowest changes against the median one.")
def main(
    repo: Path, limit: int, runs: int, peers: str | None, skip: Sequence[str], baseline: str | None, slowest: bool
) -> None:
    arguments = ["history", f"--limit={limit}"]
    ours = [AUDITOR, *arguments]
    with tempfile.TemporaryDirectory() as warm_cache:
        report = Path(warm_cache, "history.json")
        # This also brings the repository into the system's file cache, for every tool.
        peak = measure_memory([*ours, f"--format=json={report}"], repo, warm_cache)
        changes = [change for change in json.loads(report.read_text())["changes"] if change["base"]]
        tools: dict[str, Callable[[], Cost]] = {
            "auditor, cold": lambda: measure_cold(ours, repo),
            "auditor, warm": lambda: measure([ours], repo, warm_cache),
        }
        if baseline:
            theirs = ["env", f"PYTHONPATH={baseline}", sys.executable, "-P", "-m", "auditor", *arguments]
            tools["baseline, cold"] = lambda: measure_cold(theirs, repo)
        if "tampercheck" not in skip and (tampercheck := shutil.which("tampercheck", path=peers)):
            each = [[tampercheck, "--from", change["base"], "--to", change["head"], "--json"] for change in changes]
            tools["tampercheck"] = lambda: measure(each, repo)
        if "checkwash" not in skip and (checkwash := shutil.which("checkwash", path=peers)):
            tools["checkwash sweep"] = lambda: measure([[checkwash, "sweep", "HEAD", f"--limit={limit}"]], repo)
        # Taking turns spreads any other load on the machine over all the tools.
        rounds = [[run() for run in tools.values()] for _ in range(runs)]
    medians = [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
    cold, *_ = medians
    click.echo(f"{repo.name}: {len(changes)} changes, median of {runs} runs, {os.cpu_count()} cores")
    rows = [(name, *cost, cost.wall / cold.wall) for name, cost in zip(tools, medians, strict=True)]
    headers = ["tool", "wall (s)", "CPU (s)", "largest process (MiB)", "wall, over ours cold"]
    click.echo(tabulate(rows, headers, floatfmt=".2f"))
    click.echo(f"\na cold run holds at most {peak:.0f} MiB in all its processes together")
    if slowest and (counted := {change["head"] for change in changes if change["folders"]}):
        show_slowest(repo, limit, counted)


if __name__ == "__main__":
    main()
