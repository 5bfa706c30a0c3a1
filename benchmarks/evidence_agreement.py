"""Compare `check`, `verify` and coverage.py on the last changes to production statements.

    python benchmarks/evidence_agreement.py RESULTS REPOSITORY... --python PYTHON [--limit 15] [--verify]

PYTHON has the test dependencies of every repository, and pytest-cov. This runs the repositories' code.
The folder RESULTS gets both reports of each change, and a line in changes.jsonl. A second run skips what is there, so
`--verify`, which is slow, can be added later. A run with no repository prints only the totals.
"""

import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
from old_test_coverage import lines_run, new_statements

from auditor.changes.model import ChangedStatement
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.result import Report
from auditor.engine.verdict import is_tolerated
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions

LEVELS = ("nothing", "tested", "guarded")  # The stricter ones need a ledger, and so would stop everything.
EVIDENCE_RULES = ("self-graded", "untested-change")


class Change(NamedTuple):
    repository: Path
    base: str
    head: str
    statements: Sequence[ChangedStatement]


class Outcome(msgspec.Struct):
    verdict: str
    stopped_at: list[str]  # `require` levels
    over_budget: int  # statements
    has_other_findings: bool  # errors or warnings that no measurement can clear

    @property
    def passes(self) -> bool:
        return "guarded" not in self.stopped_at


class Row(msgspec.Struct):
    project: str
    commit: str
    statements: int
    check: Outcome
    verify: Outcome | None = None
    not_run: list[str] = []  # of a change that either passes: the auditor's changed statements that no voter ran
    unlisted: list[str] = []  # other new statements that no voter ran, to be read

    @property
    def passes(self) -> bool:
        return self.check.passes or bool(self.verify and self.verify.passes)


def changes(repository: Path) -> Iterator[Change]:
    """Newest first."""
    repo = Repository.open(repository)
    for commit in list(repo.commits("--first-parent", "--min-parents=1", "HEAD")):
        base, *_ = commit.parents
        patch = Patch(repo, find_revisions(repo, base, commit.id), Options())
        if patch.changes_production and patch.statements:
            yield Change(repository, base, commit.id, patch.statements)


def audit(change: Change, results: Path, command: str, *options: str) -> Report:
    arguments = [command, "--base", change.base, "--head", change.head, "--format", "json", *options]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "auditor", *arguments], cwd=change.repository, capture_output=True, check=False
    )
    report_path(change, results, command).write_bytes(done.stdout)
    return msgspec.json.decode(done.stdout, type=Report)


def outcome(report: Report) -> Outcome:
    warnings = [finding for finding in report.findings if finding.severity == "warning"]
    always = report.verdict in ("blocked", "void")
    levels = [level for level in LEVELS if always or not all(is_tolerated(each, level) for each in warnings)]
    over_budget = sum("time budget" in each.reason for each in report.statements)
    has_others = any(each.severity != "note" and each.rule not in EVIDENCE_RULES for each in report.findings)
    return Outcome(report.verdict, levels, over_budget, has_others)


def report_path(change: Change, results: Path, command: str) -> Path:
    return results / f"{change.repository.name}-{change.head[:8]}-{command}.json"


def compare_with_coverage(row: Row, change: Change, results: Path, python: str) -> None:
    checked = msgspec.json.decode(report_path(change, results, "check").read_bytes(), type=Report)
    non_voters = {test.id for test in checked.tests if not test.votes}
    coverage_of = cache(lambda commit: lines_run(change.repository, python, change.base, commit, non_voters))
    for each in change.statements:
        covered = coverage_of(change.base if each.change == "deleted" else change.head).get(each.path, set())
        if each.kind != "data" and covered.isdisjoint(range(each.line, each.end_line + 1)):
            row.not_run.append(f"{each.path}:{each.line} {each.change}")
    listed = {(each.path, each.line) for each in change.statements if each.change != "deleted"}
    for path, lines in new_statements(change.repository, change.base, change.head):
        if (path, lines.start) not in listed and coverage_of(change.head).get(path, set()).isdisjoint(lines):
            row.unlisted.append(f"{path}:{lines.start}")


def measure(change: Change, row: Row | None, results: Path, python: str, budget: int | None) -> Row:
    """Add what an earlier run's row lacks. `verify` runs if it has a budget, and could pass the change."""
    has_coverage = row is not None and row.passes
    if row is None:
        checked = outcome(audit(change, results, "check"))
        row = Row(change.repository.name, change.head[:8], len(change.statements), checked)
    if budget and row.verify is None and not row.check.has_other_findings:
        row.verify = outcome(audit(change, results, "verify", "--python", python, "--budget", str(budget)))
    if row.passes and not has_coverage:
        compare_with_coverage(row, change, results, python)
    return row


def print_totals(rows: Collection[Row]) -> None:
    checked = [row for row in rows if row.check.passes]
    click.echo(f"{len(rows)} changes to {len({row.project for row in rows})} projects")
    click.echo(f"check passes {len(checked)}; voters ran all of {sum(not row.not_run for row in checked)}")
    for level in LEVELS:
        click.echo(f"require {level}: check stops {sum(level in row.check.stopped_at for row in rows)}")
    measured = [(row, row.verify) for row in rows if row.verify]
    verified = [row for row, verify in measured if verify.passes]
    clearable = sum(not row.check.has_other_findings for row in rows)
    click.echo(f"verify ran on {len(measured)} of the {clearable} that it could pass")
    click.echo(f"verify passes {len(verified)}; voters ran all of {sum(not row.not_run for row in verified)}")
    click.echo(f"both pass {sum(row.check.passes for row in verified)}")
    over_budget = sum(verify.over_budget for _, verify in measured)
    click.echo(f"the budget left {over_budget} of {sum(row.statements for row, _ in measured)} statements unmeasured")


def read_rows(path: Path) -> dict[tuple[str, str], Row]:
    rows = msgspec.json.Decoder(Row).decode_lines(path.read_bytes()) if path.exists() else []
    return {(row.project, row.commit): row for row in rows}


@click.command(help=__doc__)
@click.argument("results", type=click.Path(file_okay=False, path_type=Path))
@click.argument("repositories", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--python", default=sys.executable, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--limit", default=15, help="How many changes to take from each repository.")
@click.option("--skip", default=0, help="How many newer changes to pass over.")
@click.option("--verify", is_flag=True, help="Also run verify.")
@click.option("--budget", default=300, help="verify's budget for one change, in seconds.")
def main(
    results: Path, repositories: tuple[Path, ...], python: Path, limit: int, skip: int, verify: bool, budget: int
) -> None:
    results.mkdir(exist_ok=True)
    path = results / "changes.jsonl"
    rows = read_rows(path)
    in_turn = chain.from_iterable(zip_longest(*(islice(changes(each), skip, skip + limit) for each in repositories)))
    for change in filter(None, in_turn):
        key = change.repository.name, change.head[:8]
        rows[key] = measure(change, rows.get(key), results, str(python.absolute()), budget if verify else None)
        path.write_bytes(msgspec.json.Encoder().encode_lines(rows.values()))
        click.echo(msgspec.json.encode(rows[key]))
    print_totals(rows.values())


if __name__ == "__main__":
    main()
