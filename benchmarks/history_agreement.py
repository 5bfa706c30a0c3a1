"""Compare each answer of `auditor history` with a separate `auditor check` of the same change, in any repository."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import click

AUDITOR = str(Path(sys.executable).with_name("auditor"))
COMPARED = ("verdict", "findings", "symbols", "obstacles", "processes")


def auditor(repo: Path, *args: str) -> Any:
    done = subprocess.run([AUDITOR, *args, f"--repo={repo}", "--format=json"], capture_output=True, check=False)
    return json.loads(done.stdout)


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", default=100, show_default=True, help="How many changes.")
def main(repo: Path, limit: int) -> None:
    changes = [change for change in auditor(repo, "history", f"--limit={limit}")["changes"] if change["base"]]
    agreeing = 0
    for change in changes:
        report = auditor(
            repo, "check", "--base", change["base"], "--head", change["head"], "--today", change["date"][:10]
        )
        report["symbols"] = [row | {"voters": None} for row in report["symbols"]]  # history doesn't count them
        if differing := [key for key in COMPARED if report[key] != change[key]]:
            click.echo(f"{change['head'][:12]} differs in {', '.join(differing)}")
        agreeing += not differing
    click.echo(f"{agreeing} of {len(changes)} changes agree")
    sys.exit(agreeing != len(changes))


if __name__ == "__main__":
    main()
