"""Time `auditor check`, cold and warm, beside checkwash on recent changes of any repository that edit tests."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from itertools import islice, pairwise
from pathlib import Path

import click
from history_speed import AUDITOR, Cost, measure, measure_cold
from tabulate import tabulate

PEER_SECONDS = 15  # It takes minutes on some changes. Stopping it can only flatter it.


def changes_to_code_and_tests(repo: Path) -> list[str]:
    """First-parent commits, newest first, that change Python both in and out of the tests."""
    log = ["git", "log", "--first-parent", "-m", "-300", "--name-only", "--format=%x00%H"]
    entries = [each.split() for each in subprocess.check_output(log, cwd=repo, text=True).split("\0")[1:]]
    kinds = {commit: {_is_test(path) for path in paths if path.endswith(".py")} for commit, *paths in entries}
    return [commit for commit, found in kinds.items() if len(found) == 2]


def _is_test(path: str) -> bool:
    return path.startswith("test") or "/tests/" in path


def check(commit: str, *options: str, baseline: str | None = None) -> list[str]:
    auditor = ["env", f"PYTHONPATH={baseline}", sys.executable, "-P", "-m", "auditor"] if baseline else [AUDITOR]
    return [*auditor, "check", "--base", f"{commit}^", "--head", commit, *options]


def warm_costs(repo: Path, commit: str, earlier: str) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as cache:
        # As CI would have left it. The parent alone may touch no code.
        measure([check(earlier), check(f"{commit}^")], repo, cache)
        return {name: measure([check(commit)], repo, cache) for name in ("auditor, warm", "auditor, same commits")}


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", default=7, show_default=True, help="How many changes. The median is shown.")
@click.option("--peers", type=click.Path(exists=True), help="The folder with the peer's command. Default: PATH.")
@click.option("--baseline", type=click.Path(exists=True, resolve_path=True), help="Another checkout of the auditor.")
@click.option("--format", "style", default="text", show_default=True, help="The auditor's report.")
@click.option("--warm", is_flag=True, help="Also time it with the cache that earlier checks leave.")
def main(repo: Path, limit: int, peers: str | None, baseline: str | None, style: str, warm: bool) -> None:
    costs: dict[str, list[Cost]] = {}
    checkwash = shutil.which("checkwash", path=peers)
    for commit, earlier in islice(pairwise(changes_to_code_and_tests(repo)), limit):
        timed = {"auditor, cold": measure_cold(check(commit, f"--format={style}"), repo)}
        if warm:
            timed |= warm_costs(repo, commit, earlier)
        if baseline:
            timed["baseline, cold"] = measure_cold(check(commit, f"--format={style}", baseline=baseline), repo)
        if checkwash:
            timed["checkwash"] = measure(
                [["timeout", str(PEER_SECONDS), checkwash, "check", f"{commit}^..{commit}"]], repo
            )
        for name, cost in timed.items():
            costs.setdefault(name, []).append(cost)
    rows = [
        (name, *map(statistics.median, zip(*each, strict=True)), max(cost.wall for cost in each))
        for name, each in costs.items()
    ]
    click.echo(f"{repo.name}: median of {len(costs['auditor, cold'])} changes")
    headers = ["tool", "wall (s)", "CPU (s)", "largest process (MiB)", "slowest (s)"]
    click.echo(tabulate(rows, headers, floatfmt=".2f"))


if __name__ == "__main__":
    main()
