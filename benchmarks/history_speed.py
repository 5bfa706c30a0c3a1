"""Time `auditor history`, cold and warm, beside tampercheck and checkwash on the same changes of any repository."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from tabulate import tabulate

AUDITOR = str(Path(sys.executable).with_name("auditor"))
KIB_PER_MIB = 1024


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
        failures += child.returncode not in (0, 1)
        cpu, peak = cpu + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
    if failures:
        click.echo(f"{Path(commands[0][0]).name} failed {failures} of {len(commands)} times", err=True)
    return Cost(time.perf_counter() - start, cpu, peak / KIB_PER_MIB)


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", default=100, show_default=True, help="How many changes.")
@click.option("--unit", type=click.Choice(["pr", "commit"]), default="pr", show_default=True)
@click.option("--runs", default=3, show_default=True, help="The median of this many runs is shown.")
@click.option("--peers", type=click.Path(exists=True), help="The folder with the peers' commands. Default: PATH.")
@click.option("--skip", multiple=True, type=click.Choice(["tampercheck", "checkwash"]), help="Leave a peer out.")
def main(repo: Path, limit: int, unit: str, runs: int, peers: str | None, skip: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "history.json")
        ours = [[AUDITOR, "history", f"--limit={limit}", f"--unit={unit}", f"--format=json={report}"]]
        warm_cache = tempfile.mkdtemp(dir=scratch)
        measure(ours, repo, warm_cache)  # This also brings the repository into the system's file cache, for every tool.
        changes = [change for change in json.loads(report.read_text())["changes"] if change["base"]]
        tools: dict[str, Callable[[], Cost]] = {
            "auditor, cold": lambda: measure(ours, repo, tempfile.mkdtemp(dir=scratch)),
            "auditor, warm": lambda: measure(ours, repo, warm_cache),
        }
        if "tampercheck" not in skip and (tampercheck := shutil.which("tampercheck", path=peers)):
            each = [[tampercheck, "--from", change["base"], "--to", change["head"], "--json"] for change in changes]
            tools["tampercheck"] = lambda: measure(each, repo)
        if "checkwash" not in skip and (checkwash := shutil.which("checkwash", path=peers)):
            tools["checkwash sweep"] = lambda: measure([[checkwash, "sweep", "HEAD", f"--limit={limit}"]], repo)
        # Taking turns spreads any other load on the machine over all the tools.
        rounds = [[run() for run in tools.values()] for _ in range(runs)]
    medians = [map(statistics.median, zip(*costs, strict=True)) for costs in zip(*rounds, strict=True)]
    click.echo(f"{repo.resolve().name}: {len(changes)} changes, median of {runs} runs, {os.cpu_count()} cores")
    rows = [(name, *cost) for name, cost in zip(tools, medians, strict=True)]
    click.echo(tabulate(rows, ["tool", "wall (s)", "CPU (s)", "largest process (MiB)"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
