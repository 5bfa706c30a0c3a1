"""How the CPU time of a cold `auditor check` grows with ten times the tests, changed files, commits or ledgers."""

import json
import subprocess
import tempfile
from pathlib import Path

import click
from history_speed import AUDITOR, measure
from tabulate import tabulate

SIZES = {"tests": 500, "changed files": 50, "commits": 20, "ledgers": 50}


def build(repo: Path, tests: int, files: int, commits: int, ledgers: int) -> None:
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
        if not version:
            write_ledgers(repo, ledgers, files)
            git("add", "--all")
            git("commit", "-q", "-m", "Add ledgers")
        git("switch", "-q", "-C", "patch")


def write_ledgers(repo: Path, count: int, files: int) -> None:
    """Each for a test of its own."""
    source = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repo, text=True).strip()
    (repo / "ledgers").mkdir()
    for n in range(count):
        ledger = {"property_id": f"shift-{n}", "statement": "It shifts.", "author_process": "review"}
        ledger |= {"source_sha_before_patch": source, "tests": [f"test_part{n % files}.py::test_{n // files}"]}
        (repo / "ledgers" / f"shift-{n}.json").write_text(json.dumps(ledger))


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
