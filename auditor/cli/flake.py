"""`auditor flake`: record CI's results, and freeze or release a test on their evidence."""

import hashlib
from datetime import UTC, date, datetime
from pathlib import Path

import click

from auditor.cli.options import base_option, bundle, repo_option, style_option, today_option
from auditor.cli.printing import say, show, show_lines
from auditor.errors import AuditError
from auditor.records.freezes.freezes import FREEZE_FILE, MAX_FREEZE_DAYS
from auditor.records.freezes.freezing import FlakeRow, Freezer
from auditor.records.freezes.junit import JUnitOutcomes, parse_outcomes, read_report
from auditor.records.freezes.runs import RUNS_REF, RecordedRun, add_run, fetch_runs, push_runs
from auditor.records.worktree import Checkout
from auditor.report import json
from auditor.report.console import table
from auditor.report.wording import count, short, some

_ADVICE = {
    "expired": "Expired, and voting again; fix or delete each, then `auditor flake release TEST`",
    "releasable": "Ready for `auditor flake release`",
    "incomplete": "With no date or no commit; `auditor flake freeze --renew` completes one",
    "broken": "Failing steadily, so to be fixed and not frozen",
}


def _open_freezer(repo_path: Path, base: str | None, remote: str | None, today: date) -> Freezer:
    checkout = Checkout(repo_path, base)
    if remote:
        fetch_runs(checkout.repo, remote)
    return Freezer(checkout, today)


_fetch_option = click.option("--remote", metavar="NAME", help="First fetch the runs that CI pushed to this remote.")
freezer_options = bundle("freezer", _open_freezer, repo_option, base_option, _fetch_option, today_option)


@click.group()
def command() -> None:
    """Record test runs, and freeze or release flaky tests on their evidence. Only runs on the target count.

    \b
    Examples:
      auditor flake record junit.xml --remote origin
      auditor flake list --remote origin
      auditor flake freeze tests/test_sync.py::test_retry --reason "races the scheduler"
      auditor flake release
    """


@command.command(short_help="Record JUnit XML against a commit.")
@click.argument("reports", metavar="JUNIT_XML...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--commit", "revision", default="HEAD", metavar="REF", help="The commit that was tested. Default: HEAD.")
@click.option("--run-id", default="", metavar="TEXT", help="Tells apart runs whose XML is the same to the byte.")
@click.option("--remote", metavar="NAME", help=f"Then push {RUNS_REF} to this remote, merging with other jobs' runs.")
@repo_option
def record(reports: tuple[Path, ...], revision: str, run_id: str, remote: str | None, repo_path: Path) -> None:
    """Record each file as one run, on the ref refs/auditor/runs. No branch or file changes."""
    checkout = Checkout(repo_path)
    commit = checkout.repo.resolve(revision)
    tests = checkout.suite_at(checkout.repo.tree(commit)).tests
    contents = [(path, read_report(path)) for path in reports]
    for path, data, outcomes in [(path, data, _outcomes(path, data, list(tests), commit)) for path, data in contents]:
        now = datetime.now(UTC)
        run = RecordedRun(
            commit=commit, recorded=now, passed=outcomes.passed, failed=outcomes.failed, retried=outcomes.retried
        )
        if add_run(checkout.repo, run, hashlib.sha256(ascii((commit, run_id)).encode() + data).hexdigest()[:24]):
            tally = f"{len(run.passed)} passed, {len(run.failed)} failed, {len(run.retried)} passed on a rerun"
            say(f"Recorded {path} against {short(commit)}: {tally}.")
        else:
            say(f"{path} is already recorded against {short(commit)}. If this is another run, give it a --run-id.")
        if outcomes.unknown:
            say(f"Left out {count(len(outcomes.unknown), 'result')} of no known test: {some(outcomes.unknown, 3)}.")
    if remote:
        push_runs(checkout.repo, remote)


@command.command("list", short_help="Show freezes, and tests that have failed on the target.")
@freezer_options
@style_option
def list_flakes(freezer: Freezer, style: str) -> None:
    """Show each freeze, and each other test that has failed in a run recorded on the target."""
    rows = freezer.rows()
    if style == "json":
        show(json.render({"schema": "provenance-auditor/flakes/v1", "tests": rows}))
    elif rows:
        show_lines(table(("test", "state", "failed", "clean runs", "first seen", "until"), map(_cells, rows)))
        for state, advice in _ADVICE.items():
            if tests := [row.test for row in rows if row.state == state]:
                say(f"{advice}: {some(tests, 3)}.")
    else:
        say("Nothing is frozen, and no run recorded on the target has a failure.")


@command.command(short_help="Freeze a test that is flaky on the target.")
@click.argument("test")
@click.option("--reason", required=True, help="Why it is flaky, as far as is known.")
@click.option("--days", type=click.IntRange(1, MAX_FREEZE_DAYS), default=14, help="How long. Default: 14.")
@click.option("--repeat", type=click.IntRange(1), default=20, help="The clean runs that release it. Default: 20.")
@click.option("--renew", is_flag=True, help="Replace an earlier freeze of this test.")
@freezer_options
def freeze(test: str, reason: str, days: int, repeat: int, renew: bool, freezer: Freezer) -> None:
    """Write a freeze into flake_ledger.json. Refuses unless recorded runs show that TEST is flaky on the target."""
    row = freezer.freeze(test, reason, days, repeat, renew)
    say(
        f"Froze {row.test} until {row.freeze_until}, or for {count(repeat, 'clean run')}.",
        f"It failed {_failures(row)}, first at {short(row.first_seen_sha)}.",
        f"Commit {FREEZE_FILE} with no production change, and have a reviewer approve the patch.",
    )


@command.command(short_help="Remove freezes that have run their course.")
@click.argument("tests", metavar="[TEST]...", nargs=-1)
@click.option("--force", is_flag=True, help="Release each TEST before its date and its clean runs.")
@freezer_options
def release(tests: tuple[str, ...], force: bool, freezer: Freezer) -> None:
    """Remove each freeze that has had its clean runs. An expired one goes only when it is named."""
    released = freezer.release(tests, force)
    say(*(f"Released {test}. It votes once this has landed." for test in released))
    if not released:
        say("No freeze has had its clean runs yet. `auditor flake list` shows how far each has come.")


def _outcomes(path: Path, data: bytes, tests: list[str], commit: str) -> JUnitOutcomes:
    outcomes = parse_outcomes(str(path), data, tests)
    if not (outcomes.passed or outcomes.failed or outcomes.retried):
        problem = f"{path} has no result for any test that {short(commit)} holds."
        raise AuditError(problem, "Name the commit that was tested with --commit.")
    return outcomes


def _failures(row: FlakeRow) -> str:
    return f"{row.failures} of {count(row.runs, 'run')} ({row.fail_rate:.0%})" if row.runs else "no runs"


def _cells(row: FlakeRow) -> tuple[str, ...]:
    clean = f"{row.clean_runs} of {row.repeat_required}" if row.repeat_required else str(row.clean_runs)
    return row.test, row.state, _failures(row), clean, short(row.first_seen_sha), str(row.freeze_until or "")
