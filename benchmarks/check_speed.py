"""Time `auditor check`, cold and warm, beside checkwash on recent changes of any repository that edit tests."""

import shutil
import statistics
import subprocess
import tempfile
from itertools import islice, pairwise
from pathlib import Path

import click
from history_speed import AUDITOR, Cost, measure
from tabulate import tabulate


def changes_to_code_and_tests(repo: Path) -> list[str]:
    """First-parent commits, newest first, that change Python both in and out of the tests."""
    log = ["git", "log", "--first-parent", "-m", "-300", "--name-only", "--format=%x00%H"]
    entries = [each.split() for each in subprocess.check_output(log, cwd=repo, text=True).split("\0")[1:]]
    kinds = {commit: {_is_test(path) for path in paths if path.endswith(".py")} for commit, *paths in entries}
    return [commit for commit, found in kinds.items() if len(found) == 2]


def _is_test(path: str) -> bool:
    return path.startswith("test") or "/tests/" in path


def check(commit: str) -> list[list[str]]:
    return [[AUDITOR, "check", "--base", f"{commit}^", "--head", commit]]


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", default=7, show_default=True, help="How many changes. The median is shown.")
@click.option("--peers", type=click.Path(exists=True), help="The folder with the peer's command. Default: PATH.")
def main(repo: Path, limit: int, peers: str | None) -> None:
    costs: dict[str, list[Cost]] = {}
    checkwash = shutil.which("checkwash", path=peers)
    for commit, earlier in islice(pairwise(changes_to_code_and_tests(repo)), limit):
        with tempfile.TemporaryDirectory() as cold, tempfile.TemporaryDirectory() as warm:
            # As CI would have left it. The parent alone may touch no code, and so leave no graph.
            measure(check(earlier) + check(f"{commit}^"), repo, warm)
            timed = {"auditor, cold": measure(check(commit), repo, cold)}
            timed["auditor, warm"] = measure(check(commit), repo, warm)
            timed["auditor, same commits again"] = measure(check(commit), repo, warm)
        if checkwash:
            timed["checkwash"] = measure([[checkwash, "check", f"{commit}^..{commit}"]], repo)
        for name, cost in timed.items():
            costs.setdefault(name, []).append(cost)
    rows = [(name, *map(statistics.median, zip(*each, strict=True))) for name, each in costs.items()]
    click.echo(f"{repo.resolve().name}: median of {len(costs['auditor, cold'])} changes")
    click.echo(tabulate(rows, ["tool", "wall (s)", "CPU (s)", "largest process (MiB)"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
