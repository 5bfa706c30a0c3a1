"""`auditor ledger`: keep ledgers without editing JSON or computing a digest by hand."""

import os
import re

import click
import msgspec

from auditor.cli.options import base_option, bundle, ledgers_option, repo_option, style_option
from auditor.cli.printing import say, show, show_lines
from auditor.errors import AuditError
from auditor.records.inspection import find_faults
from auditor.records.ledgers.ledger import LedgerFile, read_ledger, seal_state
from auditor.records.paths import plain_path
from auditor.records.reading import Unreadable, parse_json
from auditor.records.schemas import SHAPES, schema_of
from auditor.records.unread_records import find_unread_records
from auditor.records.worktree import Checkout, editable, refusal
from auditor.records.writing import record_bytes
from auditor.report import json
from auditor.report.console import COLOURS, paragraph, table
from auditor.report.wording import count, some

checkout_options = bundle("checkout", Checkout, repo_option, base_option, ledgers_option)


@click.group()
def command() -> None:
    """Create, seal, promote and validate the ledgers in the work tree. Nothing is staged or committed.

    \b
    Examples:
      auditor ledger new tests/test_cap.py::test_no_overdraw --fixtures fixtures/draws
      auditor ledger promote no-overdraw
      auditor ledger case no-overdraw --id masked --expect reject --payload '{"cap": 8}'
      auditor ledger validate
    """


@command.command(short_help="Write a candidate ledger for a test.")
@click.argument("subjects", metavar="TEST...", nargs=-1, required=True)
@click.option("--id", "property_id", help="Default: from the test's name.")
@click.option("--statement", help="The property in a sentence. Default: from the test's name.")
@click.option("--author", "author_process", metavar="LABEL", help="Default: whoever last committed the test's file.")
@click.option("--fixtures", metavar="DIR", help="A folder or file of data to seal.")
@click.option("--touches", multiple=True, metavar="PATH", help="A path that it guards. Default: those that it reaches.")
@click.option("--generate", metavar="FILE::NAME", help="The generator for a campaign.")
@checkout_options
def new(
    subjects: tuple[str, ...], fixtures: str | None, touches: tuple[str, ...], checkout: Checkout, **given: str | None
) -> None:
    """Write an unreviewed ledger. A TEST is a node id, a test file, or FILE::NAME of a check function."""
    from auditor.engine.drafting import draft_ledger

    members = draft_ledger(checkout, list(subjects))
    if given["author_process"]:
        members.pop("author_kind", None)
    members |= {field: value for field, value in given.items() if value is not None}
    if touches:
        members["touches_production_paths"] = [checkout.from_root(path) for path in touches]
    if fixtures:
        members |= checkout.seal(checkout.from_root(fixtures))
    name = re.sub(r"[^\w.-]+", "-", members["property_id"]).strip(".-")
    path = plain_path(f"{checkout.records.folder}/{name}.json")
    if os.path.lexists(checkout.on_disk(path)):
        raise AuditError(f"{path} already exists.", "Choose another id with --id.")
    file = checkout.save_ledger(path, members)
    say(f"Wrote {path}, unreviewed.")
    if claimed := file.ledger.touches_production_paths:
        say(f"It claims to guard {count(len(claimed), 'path')}. To choose others, use --touches.")
        say(*(f"  {each}" for each in claimed))
    else:
        say("It claims to guard no path, as its tests reach no production code. To name some, use --touches.")
    if file.ledger.check and not file.ledger.tests:
        say("pytest never runs a check, so it will vote only under `auditor verify`.")
    say(f"Once someone has reviewed it, run `auditor ledger promote {file.id}`.")


@command.command(short_help="Seal a ledger's fixture set as it is now.")
@click.argument("name", metavar="PROPERTY")
@click.option("--fixtures", metavar="DIR", help="Seal this folder or file. Default: the ledger's fixture_set.")
@bundle("checkout", Checkout, repo_option, ledgers_option)
def seal(name: str, fixtures: str | None, checkout: Checkout) -> None:
    """Seal the files that `git add` would take from a ledger's fixture set."""
    file = checkout.ledger(name)
    members = editable(file.path, file.data)
    fixture_set = checkout.from_root(fixtures) if fixtures else file.ledger.fixture_set
    if not fixture_set:
        raise AuditError(f"{file.path} has no fixture_set.", "Name the data to seal with --fixtures.")
    fields = checkout.seal(fixture_set)
    if list(fields.values()) == [file.ledger.fixture_set, file.ledger.fixture_sha256]:
        say(f"The seal in {file.path} already matches.")
        return
    checkout.save(file.path, members | fields)
    say(f"Sealed {fields['fixture_set']} in {file.path}: {fields['fixture_sha256']}")


@command.command(short_help="Mark a candidate as reviewed.")
@click.argument("name", metavar="PROPERTY")
@checkout_options
def promote(name: str, checkout: Checkout) -> None:
    """Mark a candidate as reviewed. It votes once that has landed, which takes a reviewer's approval."""
    file = checkout.ledger(name)
    if file.ledger.reviewed and not file.problems:
        say(f"{file.path} is already reviewed.")
        return
    cleared = {"born_in_patch_pr": False} if file.ledger.born_in_patch_pr else {}
    checkout.save_ledger(file.path, editable(file.path, file.data) | {"status": "reviewed"} | cleared)
    say(f"Promoted {file.path}.", "Commit it with no production change, and have a reviewer approve the patch.")


@command.command(short_help="Replace the tests that a ledger names.")
@click.argument("name", metavar="PROPERTY")
@click.argument("tests", metavar="TEST...", nargs=-1, required=True)
@checkout_options
def cover(name: str, tests: tuple[str, ...], checkout: Checkout) -> None:
    """Make the ledger name exactly these tests, as is needed once one of them is renamed or moved."""
    file = checkout.ledger(name)
    checkout.save_ledger(file.path, editable(file.path, file.data) | {"tests": list(map(checkout.test_id, tests))})
    say(f"{file.path} now names {some(tests, 3)}.")


@command.command(short_help="Pin an input to a ledger's check.")
@click.argument("name", metavar="PROPERTY")
@click.option("--id", "case_id", required=True, help="A name for the case.")
@click.option("--expect", type=click.Choice(["admit", "reject", "fixed"]), required=True)
@click.option("--payload", required=True, metavar="JSON", help="The check's argument.")
@click.option("--origin", metavar="TEXT", help="The commit or incident that it came from.")
@bundle("checkout", Checkout, repo_option, ledgers_option)
def case(name: str, case_id: str, expect: str, payload: str, origin: str | None, checkout: Checkout) -> None:
    """Add a valid input (admit), a witness (reject) or a bug's reproducer (fixed)."""
    file = checkout.ledger(name)
    if file.problems:
        raise refusal(file.path, file.problems[0])
    try:
        added = {"id": case_id, "expect": expect, "payload": parse_json(payload)}
    except Unreadable as error:
        raise refusal("--payload", error.problem) from error
    members = editable(file.path, file.data)
    earlier = msgspec.convert(members.get("cases") or [], list[object])
    members["cases"] = [*earlier, added | ({"origin": origin} if origin else {})]
    if problems := read_ledger(file.path, record_bytes(members)).problems:
        raise refusal(file.path, problems[0])
    checkout.save(file.path, members)
    say(f"Added the case {case_id} to {file.path}.")


@command.command("list", short_help="Show each ledger and its state.")
@checkout_options
@style_option
def list_ledgers(checkout: Checkout, style: str) -> None:
    """Show each ledger's status, author, seal and number of tests and cases."""
    rows = [_summary(checkout, file) for file in checkout.records.ledgers]
    if style == "json":
        show(json.render({"schema": "provenance-auditor/ledgers/v1", "ledgers": rows}))
    elif rows:
        show_lines(table(list(rows[0]), [list(row.values()) for row in rows]))
    else:
        say(f"There are no ledgers in {checkout.records.folder}/. `auditor ledger new TEST` writes one.")


@command.command(short_help="Check every record in the work tree.")
@checkout_options
def validate(checkout: Checkout) -> None:
    """Check the policy, ledgers, seals and freezes. Exits 1 if one is wrong."""
    faults = list(find_faults(checkout.validator, checkout.policy))
    errors = [("error", fault.path, fault.problem) for fault in faults]
    notes = [("note", unread.path, unread.problem) for unread in find_unread_records(checkout.records)]
    for severity, path, problem in (*errors, *notes):
        show_lines(paragraph(problem.describe(path), label=f"{severity:>5}: ", colour=COLOURS[severity]))
        show_lines(paragraph(problem.remedy, label=" help: ", colour="cyan"))
    records = checkout.records
    checked = f"{count(len(records.ledgers), 'ledger')} and {count(len(records.freezes), 'freeze')}"
    say(f"Checked {checked}: {count(len(faults), 'problem') if faults else 'no problems'}.")
    click.get_current_context().exit(int(bool(faults)))


@command.command(short_help="Print a record's JSON Schema.")
@click.argument("record", type=click.Choice(list(SHAPES)), default="ledger")
def schema(record: str) -> None:
    """Print the JSON Schema of a ledger, of flake_ledger.json, or of the policy."""
    show(record_bytes(schema_of(record)).decode())


def _summary(checkout: Checkout, file: LedgerFile) -> dict[str, object]:
    validator, ledger = checkout.validator, file.ledger
    status = "reviewed" if ledger.reviewed else "unreviewed"
    return {
        "id": file.id,
        "status": "invalid" if validator.problems(file) else status,
        "author": ledger.author_process,
        "seal": seal_state(ledger, is_broken=validator.broken_seal(file) is not None),
        "tests": len(validator.coverage.of(file)),
        "cases": len(ledger.cases),
        "path": file.path,
    }
