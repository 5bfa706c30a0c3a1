from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity
from auditor.engine.frozen import tests_named_by
from auditor.engine.patch import Patch
from auditor.engine.record_edits import FreezeEdit, freeze_edits
from auditor.engine.record_findings import freeze_finding, rerun_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample_records import TODAY, freeze
from auditor.records.freezes.freezes import MAX_FREEZE_DAYS
from auditor.records.reading import Problem


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    if patch.changes_production:  # then it is flake-on-patch
        return
    yield from (_finding(patch, edit) for edit in freeze_edits(patch) if edit.widens)
    yield from rerun_findings(
        patch, RULE.id, "warning", "Use `auditor flake freeze`, which ends; or have this approved."
    )


def _finding(patch: Patch, edit: FreezeEdit) -> Finding:
    new, until = edit.after, edit.after.entry.freeze_until
    action = f"The patch {'extends the freeze of' if edit.before else 'freezes'} {new.subject}"
    severity: Severity = "error"
    remedy = f"Set freeze_until to a date at most {MAX_FREEZE_DAYS} days away."
    if until is None:
        message = f"{action} with no end date."
    elif (days := (until - patch.options.today).days) > MAX_FREEZE_DAYS:
        message = f"{action} until {until}, which is {days} days away."
    else:
        severity, message = "warning", f"{action} until {until}."
        remedy = "Confirm that it is flaky on the target, and approve."
    tests = tests_named_by(new, patch.head_records, patch.head)
    return freeze_finding(patch, RULE.id, severity, new, Problem(new.field("freeze_until"), message, remedy), tests)


RULE = Rule(
    id="freeze-edited",
    summary="A freeze is added or extended on its own.",
    severity=f"warning; error with no end date, or one over {MAX_FREEZE_DAYS} days away",
    what=(
        "A new freeze or rerun mark, a later end date, or more clean runs left to go. Shortening or removing a "
        "freeze is free."
    ),
    why="A frozen test can't stop any patch, so freezing one needs a second person, and an end.",
    fix="Write it with `auditor flake freeze`, and have a reviewer approve it.",
    examples=(
        Example(title="A freeze for a month", patch=freeze(), args=TODAY, severity="warning", says="until 2030-01-31"),
        Example(title="A freeze with no end", patch=freeze(freeze_until=None), severity="error", says="no end date"),
        Example(
            title="A freeze is shortened",
            base=freeze(),
            patch=freeze(freeze_until="2030-01-10"),
            args=TODAY,
            severity=None,
        ),
    ),
    check=check,
    scope="records",
)
