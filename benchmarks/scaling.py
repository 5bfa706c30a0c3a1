"""How the CPU time of a cold `auditor check` grows with ten times the tests, changed files or commits."""

import subprocess
import tempfile
from pathlib import Path

import click
from history_speed import AUDITOR, measure
from tabulate import tabulate

SIZES = {"tests": 500, "changed files": 50, "commits": 20}


def build(repo: Path, tests: int, files: int, commits: int) -> None:
    """A patch that changes every module, and what every test expects."""

    def git(*args: str) -> None:
        subprocess.run(["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *args], cwd=repo, check=True)

    git("init", "-q", "-b", "main")
    for version in range(2):
        for file in range(files):
            (repo / f"part{file}.py").write_text(f"def shift{file}(n):\n    return n + {version}\n")
            cases = (f"def test_{n}():\n    assert shift{file}({n}) == {n + version}\n" for n in range(tests // files))
            (repo / f"test_part{file}.py").write_text(f"from part{file} import shift{file}\n" + "".join(cases))
        git("add", "--all")
        for _ in range(commits if version else 1):
            git("commit", "-q", "--allow-empty", "-m", "Change")
        git("switch", "-q", "-C", "patch")


def cost(sizes: dict[str, int]) -> float:
    with tempfile.TemporaryDirectory() as repo, tempfile.TemporaryDirectory() as cache:
        build(Path(repo), *sizes.values())
        return measure([[AUDITOR, "check", "--base", "main"]], Path(repo), cache).cpu


@click.command(help=__doc__)
def main() -> None:
    small = cost(SIZES)
    rows = [(name, size, small, cost(SIZES | {name: 10 * size})) for name, size in SIZES.items()]
    click.echo(tabulate(rows, ["of", "from", "CPU (s)", "with ten times as many"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
