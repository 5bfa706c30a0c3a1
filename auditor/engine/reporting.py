"""From an audit to its report."""

import contextlib
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.broken_records import record_obstacles
from auditor.engine.finding import Finding
from auditor.engine.findings import collect_findings
from auditor.engine.frozen import freeze_rows
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.engine.result import Report, SymbolRow, TestRow
from auditor.engine.verdict import decide, exit_status
from auditor.git.failures import ShallowHistory
from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.policy import POLICY_FILES
from auditor.records.records import is_ledger_path
from auditor.symbolic.session.vacuity import loading_silences


def report_on(audit: Audit) -> Report:
    patch = audit.patch
    with_tests = patch.options.with_tests
    with loading_silences(patch.head.forms) if with_tests else contextlib.nullcontext():
        if with_tests and patch.symbols:
            patch.reach.build_whole_graph()
        findings = collect_findings(audit, ("records", "code", "verify") if audit.run else ("records", "code"))
    obstacles = tuple(_obstacles(audit))
    symbols = _with_voters(audit) if with_tests else tuple(audit.evidence.by_symbol.values())
    verdict = decide(findings, obstacles, symbols, audit.evidence.rows)
    status, require = exit_status(audit, verdict, findings)
    revisions = patch.revisions
    return Report(
        base=revisions.base.commit,
        head=revisions.head_commit,
        target=revisions.target_name,
        target_commit=revisions.target.commit,
        uncommitted=revisions.uncommitted,
        verdict=verdict,
        exit_status=status,
        require=require,
        processes=tuple(map(str, patch.authorship.identity.processes)),
        obstacles=obstacles,
        tests=_tests(audit) if with_tests else _left_out(audit, findings),
        symbols=symbols,
        statements=audit.evidence.rows,
        findings=tuple(findings),
        properties=tuple(audit.votes.property_row(prop) for prop in patch.properties),
        freezes=tuple(freeze_rows(patch)),
        not_audited=_not_audited(patch),
        run=audit.run.summary if audit.run else None,
    )


def _obstacles(audit: Audit) -> Iterator[Obstacle]:
    patch = audit.patch
    yield from patch.unreadable.values()
    yield from record_obstacles(audit)
    if patch.repo.shallow and patch.changes_production and patch.authorship.can_collide:
        error = ShallowHistory("it can't show which tests the patch's process wrote earlier")
        yield Obstacle(problem=error.problem, remedy=error.remedy)
    if audit.run:
        yield from audit.run.obstacles


def _with_voters(audit: Audit) -> tuple[SymbolRow, ...]:
    voting = {test for test in audit.reaching_change if audit.standing(test).votes}
    return tuple(
        replace(row, voters=0 if row.change == "deleted" else audit.evidence.count_voters(symbol, voting))
        for symbol, row in audit.evidence.by_symbol.items()
    )


def _tests(audit: Audit) -> tuple[TestRow, ...]:
    rows = map(audit.standing, audit.patch.head.tests)
    return tuple(replace(row, reaches_change=True) if row.id in audit.reaching_change else row for row in rows)


def _left_out(audit: Audit, findings: Iterable[Finding]) -> tuple[TestRow, ...]:
    """The tests in C and D, each of which the patch changed or a finding names, and those that a run found wanting."""
    patch = audit.patch
    changed = {test_id for test_id, change in patch.test_changes.items() if change.kind != "kept"}
    named = {test_id for finding in findings for test_id in finding.tests}
    wanting = audit.run.lost_votes.keys() if audit.run else set[str]()
    rows = (audit.standing(test) for test in sorted(changed | named | wanting) if test in patch.head.tests)
    return tuple(row for row in rows if row.bucket in ("C", "D") or row.id in wanting)


def _not_audited(patch: Patch) -> tuple[str, ...]:
    """Changed files that are neither code, tests, harness nor records, or that the policy leaves out."""
    harness = {change.path for change in patch.harness}
    other = {
        path
        for path in patch.changed - harness - {FREEZE_FILE, POLICY_FILES[0], patch.policy.path}
        if patch.policy.excludes(path)
        or (path not in patch.audited and path not in patch.unreadable)
        or (patch.role(path) == "other" and not is_ledger_path(path, patch.policy.ledgers))
    }
    return tuple(sorted(other | patch.revisions.head.submodule_changes(patch.revisions.base)))
