from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.lineage import successors
from auditor.engine.patch import Patch
from auditor.engine.properties import Property, head_validator, problems_as_written, target_validator
from auditor.engine.record_edits import freeze_edits, written_ledgers
from auditor.engine.record_findings import fault_finding, target_notes
from auditor.engine.rule import Example, Rule
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, ledger
from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.ledgers.validation import Validator
from auditor.records.node_ids import path_of
from auditor.records.reading import Problem
from auditor.records.unread_records import find_unread_records


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    yield from _written_ledgers(patch)
    yield from _written_freezes(patch)
    for prop in patch.properties:
        if prop.on_target and prop.path not in patch.changed and not patch.unreadable:
            yield from _left_dangling(patch, prop)
    yield from target_notes(audit, RULE.id, "invalid")
    yield from _freezes_of_nothing(patch)
    for unread in find_unread_records(patch.head_records):
        if unread.path in patch.changed and unread not in find_unread_records(patch.base_records):
            yield fault_finding(patch, RULE.id, "warning", unread.path, unread.problem)


def _written_ledgers(patch: Patch) -> Iterator[Finding]:
    validator = head_validator(patch)
    old_seals = {
        (file.path, file.ledger.fixture_set, file.ledger.fixture_sha256) for file in patch.base_records.ledgers
    }
    for file in written_ledgers(patch):
        # An old seal that no longer matches is fixture-drift's business.
        is_new_seal = (file.path, file.ledger.fixture_set, file.ledger.fixture_sha256) not in old_seals
        broken_seal = validator.broken_seal(file) if is_new_seal else None
        for problem in filter(None, (*problems_as_written(patch, validator, file), broken_seal)):
            yield fault_finding(patch, RULE.id, "error", file.path, problem)


def _written_freezes(patch: Patch) -> Iterator[Finding]:
    if FREEZE_FILE not in patch.changed:
        return
    for problem in patch.head_records.freeze_file.problems:
        yield fault_finding(patch, RULE.id, "error", FREEZE_FILE, problem)
    for edit in freeze_edits(patch):
        freeze = edit.after
        missing = (
            None
            if edit.before or freeze.from_ledger or patch.unreadable
            else head_validator(patch).unknown_test(freeze.test)
        )
        for problem in filter(None, (*freeze.problems, missing)):
            yield fault_finding(patch, RULE.id, "error", FREEZE_FILE, problem, freeze.test)


def _left_dangling(patch: Patch, prop: Property) -> Iterator[Finding]:
    """The ledger is untouched, but the patch takes away something that it names."""
    before = Validator(patch.base_records, patch.base, None)
    after = head_validator(patch)
    for selector in prop.ledger.tests:
        named = before.coverage.selected_by(selector)
        if named and not after.has_test(selector):
            renamed = sorted(successors(patch, set(named)))
            if renamed:
                remedy = (
                    f"Audits follow it. To bring the file up to date, give it {renamed[0]} with `auditor ledger cover`."
                )
                problem = Problem("tests", f"the patch renames or moves {selector}.", remedy)
            else:
                problem = Problem("tests", f"the patch leaves no test {selector}.", "Restore it, or retire the ledger.")
            yield fault_finding(patch, RULE.id, "note" if renamed else "error", prop.path, problem, *named)
    for field, function in prop.ledger.functions.items():
        if path_of(function) in patch.changed and before.defines(function) and not after.defines(function):
            problem = Problem(field, f"the patch leaves no function {function}.", "Restore it, or retire the ledger.")
            yield fault_finding(patch, RULE.id, "error", prop.path, problem)


def _freezes_of_nothing(patch: Patch) -> Iterator[Finding]:
    for freeze in patch.records.freeze_file.freezes:
        if missing := target_validator(patch).unknown_test(freeze.test):
            yield fault_finding(patch, RULE.id, "note", FREEZE_FILE, missing, freeze.test)


RULE = Rule(
    id="ledger-invalid",
    summary="A record has a bad field, or claims something that git or the suite contradicts.",
    severity="error if the patch wrote it; else void if it guards a changed path, or note",
    what=(
        "A bad, misspelt or repeated field or id, a missing test or function, a source commit that is not on the "
        "target, or a new seal that doesn't match. A new record that its name or folder keeps from being read is a "
        "warning."
    ),
    why="A record that can't be checked is no evidence, and a misspelt field would switch a safeguard off unseen.",
    fix="Correct the field that the message names. `auditor ledger validate` checks every record in the work tree.",
    examples=(
        Example(
            title="A misspelt field",
            patch={**PROPERTY, **ledger(statsu="unreviewed")},
            severity="error",
            says="statsu: there is no such field",
        ),
        Example(title="A test that doesn't exist", patch=ledger(), severity="error", says="pytest collects no test"),
        Example(
            title="The patch deletes the ledger's test",
            base={**PROPERTY, **ledger()},
            patch={TEST_PROPERTY: None},
            severity="error",
            says="leaves no test",
        ),
        Example(
            title="Broken on the target, and unrelated to the patch",
            base={**PROPERTY, **ledger(source_sha_before_patch="0123abcd")},
            patch={"README.md": "# shop\n"},
            severity="note",
            says="not a commit on the target",
        ),
        Example(
            title="A policy under another name",
            patch={".auditor.toml": 'require = "proven"\n'},
            severity="warning",
            says="not read under this name",
        ),
        Example(title="A field of the team's own", patch={**PROPERTY, **ledger(ticket="SHOP-12")}, severity=None),
    ),
    check=check,
    scope="records",
)
