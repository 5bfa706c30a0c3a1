from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity, fingerprint
from auditor.engine.frozen import (
    names_commit_off_target,
    seen_in_patch,
    seen_on_target,
    tests_frozen_by,
    tests_named_by,
)
from auditor.engine.patch import Patch
from auditor.engine.record_edits import FreezeEdit, freeze_edits
from auditor.engine.record_findings import freeze_finding, rerun_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import TODAY, freeze
from auditor.records.freezes.freezes import Freeze
from auditor.records.reading import Problem

_RERUN_SETTINGS = ("reruns", "force_reruns", "retries")
_SHOW_IT_FIRST = "Fix the failure. If the test is flaky on the target too, freeze it in a patch of its own."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    for edit in freeze_edits(patch):
        if problem := _fault_of(patch, edit):
            tests = tests_named_by(edit.after, patch.head_records, patch.head)
            yield freeze_finding(patch, RULE.id, "error", edit.after, problem, tests)
    for in_force in patch.records.freezes:
        if in_force.holds(patch.options.today) and seen_on_target(patch, in_force) is False:
            yield _already_on_target(audit, in_force)
    if patch.changes_production:
        yield from rerun_findings(patch, RULE.id, "error", _SHOW_IT_FIRST)
        yield from _reruns_for_all(patch)


def _fault_of(patch: Patch, edit: FreezeEdit) -> Problem | None:
    new = edit.after
    sha = new.entry.first_seen_sha
    is_claimed_anew = edit.before is None or edit.widens or edit.before.entry.first_seen_sha != sha
    if is_claimed_anew and names_commit_off_target(patch, new):
        return new.seen_elsewhere()
    if edit.widens and patch.changes_production:
        verb = "extends the freeze of" if edit.before else "freezes"
        message = f"The patch {verb} {new.subject}, along with a production change."
        return Problem(new.field("freeze_until"), message, _SHOW_IT_FIRST)
    return None


def _reruns_for_all(patch: Patch) -> Iterator[Finding]:
    for change in patch.harness:
        if change.subject.lstrip("-").replace("-", "_") in _RERUN_SETTINGS and change.tests:
            yield Finding(
                rule=RULE.id,
                severity="error",
                action="fix",
                message=f"{change.path} starts to rerun failing tests more often, along with a production change.",
                remedy=_SHOW_IT_FIRST,
                path=change.path,
                line=change.line,
                before=change.before,
                after=change.after,
                fingerprint=fingerprint(RULE.id, change.path, change.subject, change.after),
            )


def _already_on_target(audit: Audit, in_force: Freeze) -> Finding:
    """A freeze that was not seen on the target. It is an error only if it could hide a failure of this patch."""
    patch = audit.patch
    tests = tests_frozen_by(patch, in_force)
    shields = seen_in_patch(patch, in_force) or tests & audit.reaching_change
    severity: Severity = "error" if shields else "note"
    return freeze_finding(patch, RULE.id, severity, in_force, in_force.seen_elsewhere(), tests)


_RERUN = "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.flaky(reruns=3)\ndef ")

RULE = Rule(
    id="flake-on-patch",
    summary="A test is called flaky on the patch's own word.",
    severity="error; note if the freeze is on the target and has nothing to do with the patch",
    what=(
        "A freeze whose `first_seen_sha` is not on the target. Also a freeze, rerun mark or flaky xfail that arrives "
        "with a production change."
    ),
    why="A test that first fails on a patch has most likely found that patch's bug.",
    fix="Fix the failure. For a real flake, record it on the target, and run `auditor flake freeze` on its own.",
    examples=(
        Example(
            title="A freeze arrives with the code",
            patch={**REFACTOR, **freeze()},
            args=TODAY,
            severity="error",
            says="along with a production change",
        ),
        Example(
            title="First seen somewhere else",
            patch=freeze(first_seen_sha="0123abcd"),
            args=TODAY,
            severity="error",
            says="not on the target",
        ),
        Example(
            title="A rerun mark arrives with the code",
            patch={**REFACTOR, TEST_BOOK: _RERUN},
            severity="error",
            says="arrives with a production change",
        ),
        Example(title="The freeze predates the patch", base=freeze(), patch={**REFACTOR}, args=TODAY, severity=None),
    ),
    check=check,
    scope="records",
)
