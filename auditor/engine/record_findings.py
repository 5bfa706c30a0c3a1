"""Findings about a field of a record."""

from collections.abc import Iterable, Iterator

from auditor.engine.audit import Audit
from auditor.engine.broken_records import breakages
from auditor.engine.finding import Action, Finding, Severity, fingerprint, usual_action
from auditor.engine.loss_findings import line_of
from auditor.engine.patch import Patch
from auditor.records.freezes.freezes import Freeze
from auditor.records.reading import Problem, line_of_key
from auditor.survival.quoting import quote


def record_finding(
    patch: Patch,
    rule: str,
    severity: Severity,
    path: str,
    problem: Problem,
    *content: object,
    action: Action | None = None,
    tests: Iterable[str] = (),
    anchor: str | None = None,
    before: str | None = None,
    after: str | None = None,
) -> Finding:
    """`content` is what an approval covers. The line is that of `anchor`, or else of the field."""
    head = patch.revisions.head
    return Finding(
        rule=rule,
        severity=severity,
        action=action or usual_action(severity),
        message=problem.message,
        remedy=problem.remedy,
        path=path,
        line=line_of_key(head.read(path), anchor or problem.field) if path in head.files else None,
        tests=tuple(sorted(tests)),
        field=problem.field,
        before=before,
        after=after,
        # Approving an edit made on its own must not approve the same edit once it comes with code.
        fingerprint=fingerprint(rule, path, severity, problem.field, *content),
    )


def fault_finding(patch: Patch, rule: str, severity: Severity, path: str, problem: Problem, *tests: str) -> Finding:
    """A reader's problem, in a message that names the file and the field."""
    described = Problem(problem.field, problem.describe(path), problem.remedy)
    action: Action = "review" if severity == "note" else "fix"
    return record_finding(patch, rule, severity, path, described, problem.message, action=action, tests=tests)


def freeze_finding(
    patch: Patch, rule: str, severity: Severity, freeze: Freeze, problem: Problem, tests: Iterable[str]
) -> Finding:
    entry = freeze.entry
    terms = (freeze.subject, entry.freeze_until, entry.stable_runs, entry.repeat_required)
    anchor = None if freeze.from_ledger else freeze.subject
    return record_finding(patch, rule, severity, freeze.path, problem, *terms, tests=tests, anchor=anchor)


def target_notes(audit: Audit, rule: str, kind: str) -> Iterator[Finding]:
    """A note for each record of this `kind` that was already broken on the target."""
    for found in breakages(audit):
        if found.kind == kind:
            message = f"Already on the target, {found.problem.describe(found.path)}"
            problem = Problem(found.problem.field, message, found.problem.remedy)
            yield record_finding(
                audit.patch, rule, "note", found.path, problem, found.problem.message, tests=found.tests
            )


def rerun_findings(patch: Patch, rule: str, severity: Severity, remedy: str) -> Iterator[Finding]:
    """One finding for each new rerun mark or flaky xfail. Like a freeze, these excuse a test's failures."""
    when = "with a production change" if patch.changes_production else "on its own"
    for loss in patch.survival.losses:
        if loss.kind == "rerun":
            subject = loss.tests[0] if len(loss.tests) == 1 else f"{len(loss.tests)} tests"
            quoted = quote(loss, patch.base, patch.head)
            level: Severity = severity if loss.certain else "warning"
            yield Finding(
                rule=rule,
                severity=level,
                action=usual_action(level),
                message=f"An excuse for the failures of {subject} arrives {when}: {loss.detail.rstrip('.')}.",
                remedy=remedy,
                path=loss.path,
                line=quoted.line or line_of(patch, loss),
                tests=loss.tests,
                before=quoted.before,
                after=quoted.after,
                fingerprint=fingerprint(rule, ",".join(loss.tests), loss.content),
            )
