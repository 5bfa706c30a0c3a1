"""Time every static command, cold and warm, on the latest change of any repository that edits code and tests.

Cold is with an empty cache, and warm is the same command again. The commands run in a temporary clone.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

import click
from check_speed import changes_to_code_and_tests
from history_speed import AUDITOR, measure
from tabulate import tabulate


def stage_change(repo: Path, commit: str, clone: Path) -> Path:
    """Clone `repo` with its only branch at the parent of `commit`, and the change itself staged."""
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repo, clone], check=True)
    for step in ("remote remove origin", f"checkout -q -B main {commit}", f"reset -q --soft {commit}^"):
        subprocess.run(["git", *step.split()], cwd=clone, check=True)
    return clone


def junit_files(folder: Path, test: str) -> list[str]:
    """Two runs that show `test` to be flaky."""
    path, *classes, name = test.split("::")
    owner = ".".join([path.removesuffix(".py").replace("/", "."), *classes])
    for outcome, body in (("failed", "<failure/>"), ("passed", "")):
        case = f"<testcase classname={quoteattr(owner)} name={quoteattr(name)}>{body}</testcase>"
        (folder / f"{outcome}.xml").write_text(f"<testsuite>{case}</testsuite>", encoding="utf-8")
    return [str(folder / "failed.xml"), str(folder / "passed.xml")]


def commands(clone: Path, commit: str, changes: int) -> dict[str, list[str]]:
    """In an order in which each finds the records that it needs."""
    patch = ["--base", "main", "--head", commit]
    audit = subprocess.run([AUDITOR, "check", *patch, "--format=json"], cwd=clone, capture_output=True, check=False)
    report = json.loads(audit.stdout)
    test = max(report["tests"], key=lambda row: (row["votes"], row["reaches_change"]))["id"]
    return {
        "check": ["check", *patch],
        "check, uncommitted": ["check"],
        "check --staged": ["check", "--staged"],
        "approve": ["approve", *patch],
        "why TEST": ["why", test, *patch],
        **({"why SYMBOL": ["why", report["symbols"][0]["id"], *patch]} if report["symbols"] else {}),
        f"history --limit {changes}": ["history", f"--limit={changes}"],
        "init": ["init", "--no-hook", "--ci=none", "--require=guarded"],
        "ledger new": ["ledger", "new", test, "--id=timed"],
        "ledger promote": ["ledger", "promote", "timed"],
        "ledger list": ["ledger", "list"],
        "ledger validate": ["ledger", "validate"],
        "flake record": ["flake", "record", *junit_files(clone.parent, test)],
        "flake freeze": ["flake", "freeze", test, "--reason=timed"],
        "flake list": ["flake", "list"],
        "flake release": ["flake", "release", test, "--force"],
        "explain": ["explain", "check-weakened"],
        "demo": ["demo"],
    }


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--changes", default=100, show_default=True, help="How many changes `history` audits.")
def main(repo: Path, changes: int) -> None:
    commit = next(iter(changes_to_code_and_tests(repo)), None)
    if commit is None:
        raise click.ClickException("No recent change edits both code and tests.")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        # Some commands write a record, and can't be run twice in one place.
        clones = [stage_change(repo, commit, Path(scratch, name)) for name in ("cold", "warm")]
        for name, arguments in commands(clones[0], commit, changes).items():
            cache = tempfile.mkdtemp(dir=scratch)
            cold, warm = (measure([[AUDITOR, *arguments]], clone, cache) for clone in clones)
            rows.append((name, *cold, *warm))
    click.echo(f"{repo.resolve().name} at {commit[:8]}, one run each; memory is that of the largest process")
    headers = ["command", "cold (s)", "CPU (s)", "MiB", "warm (s)", "CPU (s)", "MiB"]
    click.echo(tabulate(rows, headers, floatfmt=["", *[".2f", ".2f", ".0f"] * 2]))


if __name__ == "__main__":
    main()
