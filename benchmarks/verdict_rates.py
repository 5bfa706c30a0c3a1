"""Count the verdicts in `auditor history --format json` reports, and list their errors for reading."""

import json
from collections import Counter
from pathlib import Path

import click
from tabulate import tabulate


@click.command(help=__doc__)
@click.argument("reports", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--errors", is_flag=True, help="List each error too.")
def main(reports: tuple[Path, ...], errors: bool) -> None:
    rows = []
    for path in reports:
        changes = json.loads(path.read_text(encoding="utf-8"))["changes"]
        verdicts = Counter(change["verdict"] for change in changes)
        rows.append((path.stem, len(changes), verdicts["blocked"], verdicts["unproven"], verdicts["void"]))
        for change in changes if errors else ():
            for finding in (each for each in change["findings"] if each["severity"] == "error"):
                click.echo(f"{path.stem} {change['base'][:9]}..{change['head'][:9]} {finding['message']!a}")
    click.echo(tabulate(rows, ["report", "changes", "blocked", "unproven", "void"]))


if __name__ == "__main__":
    main()
