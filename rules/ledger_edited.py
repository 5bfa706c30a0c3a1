import json
from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.record_edits import LedgerEdit, edited_check_code, ledger_edits
from auditor.engine.record_findings import record_finding
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import LEDGER, PROPERTY, ledger
from auditor.records.ledgers.coverage import coverage_of
from auditor.records.ledgers.ledger import LedgerFile
from auditor.records.reading import Problem


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    for edit in ledger_edits(patch):
        if edit.before or (edit.after and edit.after.ledger.reviewed):
            yield _edit_finding(patch, edit)
    yield from _edited_checks(patch)


def _edit_finding(patch: Patch, edit: LedgerEdit) -> Finding:
    before, after = edit.before, edit.after
    fields = _changed_fields(before, after) if before and after else []
    if after is None:
        action = f"deletes {edit.path}"
    elif before is None:
        action = f"adds {edit.path} as reviewed"
    elif after.ledger.reviewed and not before.ledger.reviewed:
        action = f"promotes {edit.path}"
    else:
        action = f"changes {', '.join(fields)} in {edit.path}" if fields else f"changes {edit.path}"
    severity: Severity = "error" if patch.changes_production else "warning"
    if patch.changes_production:
        message, remedy = f"The patch {action}, along with production code.", "Move that to a patch of its own."
    else:
        message, remedy = f"The patch {action}.", "Read the ledger and its tests, and approve if they are right."
    return record_finding(
        patch,
        RULE.id,
        severity,
        edit.path,
        Problem(fields[0] if fields else None, message, remedy),
        after and (after.content, _meaning(patch, after)),
        before=_excerpt(before, fields),
        after=_excerpt(after, fields),
    )


def _meaning(patch: Patch, file: LedgerFile) -> list[str]:
    """What the reviewer vouches for besides the JSON, so that an approval lapses if it is swapped afterwards."""
    tests = sorted(coverage_of(patch.head).of(file))
    code = [digest for _, digest in edited_check_code(patch, file.ledger)]
    return [*(patch.head.forms.meaning(patch.head.tests[test]) for test in tests), *code]


def _changed_fields(before: LedgerFile, after: LedgerFile) -> list[str]:
    if before.members is None or after.members is None:
        return []
    return [key for key in before.members | after.members if before.members.get(key) != after.members.get(key)]


def _excerpt(file: LedgerFile | None, fields: list[str]) -> str | None:
    members = file.members if file and file.members else {}
    return (
        "\n".join(f"{key}: {json.dumps(members[key], ensure_ascii=False)}" for key in fields if key in members) or None
    )


def _edited_checks(patch: Patch) -> Iterator[Finding]:
    """pytest never runs a `check`, so no test rule would see it being blunted for the patches that follow."""
    for prop in patch.properties:
        edited = edited_check_code(patch, prop.ledger) if prop.on_target and prop.ledger.reviewed else []
        if edited:
            (symbol, _digest), *_ = edited
            yield Finding(
                rule=RULE.id,
                severity="warning",
                message=f"The patch changes {symbol.path}::{symbol.qualname}, which {prop.path} rests on.",
                remedy="Read the change, and approve if it is right. Until it lands, the target's version is used.",
                path=symbol.path,
                line=patch.line(symbol.path, symbol.qualname),
                field="check",
                fingerprint=fingerprint(RULE.id, prop.path, edited),
            )


RULE = Rule(
    id="ledger-edited",
    summary="A ledger is changed, deleted, promoted, or added as reviewed.",
    severity="error with a production change, else warning",
    what=(
        "Any edit to a ledger but its layout. An unreviewed candidate lands freely. A change to a reviewed ledger's "
        "`check`, `generate` or `reset` is always a warning."
    ),
    why="A reviewed ledger is the strongest evidence there is, so someone other than the patch has to stand behind it.",
    fix="Put the ledger in a patch with no production change, and have a reviewer approve it.",
    examples=(
        Example(
            title="A ledger is deleted with the code",
            base={**PROPERTY, **ledger()},
            patch={**REFACTOR, LEDGER: None},
            severity="error",
            says="deletes ledgers/inv-fee.json",
        ),
        Example(
            title="A reviewed ledger arrives", patch={**PROPERTY, **ledger()}, severity="warning", says="as reviewed"
        ),
        Example(
            title="A candidate is promoted",
            base={**PROPERTY, **ledger(status="unreviewed")},
            patch=ledger(status="reviewed"),
            severity="warning",
            says="promotes",
        ),
        Example(title="A candidate lands", patch={**PROPERTY, **ledger(status="unreviewed")}, severity=None),
    ),
    check=check,
    scope="records",
)
