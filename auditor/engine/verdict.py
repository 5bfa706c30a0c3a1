"""The verdict, and the exit status that the policy makes of it."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.engine.result import StatementRow, SymbolRow, Verdict
from auditor.records.policy import REQUIRE_LEVELS


def decide(
    findings: Sequence[Finding],
    obstacles: Sequence[Obstacle],
    symbols: Sequence[SymbolRow],
    statements: Sequence[StatementRow],
) -> Verdict:
    pending = {finding.severity for finding in findings if not finding.approved}
    if "error" in pending:
        return "blocked"
    if obstacles:
        return "void"
    if "warning" in pending:
        return "unproven"
    if any(finding.approved for finding in findings):
        return "approved"
    if not symbols:
        return "no-change"
    return "proven" if {statement.evidence for statement in statements} == {"proven"} else "guarded"


def exit_status(audit: Audit, verdict: Verdict, findings: Sequence[Finding]) -> tuple[int, str]:
    """The status, with the strictest `require` level that the patch misses, or else the level that it met."""
    return exit_status_given(audit.patch, verdict, findings, _missed_by_statements(audit))


def exit_status_given(
    patch: Patch, verdict: Verdict, findings: Sequence[Finding], missed_by_statements: Iterable[str]
) -> tuple[int, str]:
    usual = patch.required(None)
    if verdict in ("blocked", "void", "approved", "no-change"):
        return {"blocked": 1, "void": 2}.get(verdict, 0), usual
    warnings = [finding for finding in findings if finding.severity == "warning" and not finding.approved]
    missed = [patch.required(each.path) for each in warnings if not is_tolerated(each, patch.required(each.path))]
    missed += missed_by_statements
    if missed:
        return 1, max(missed, key=REQUIRE_LEVELS.index)
    return 0, min((patch.required(each.path) for each in warnings), key=REQUIRE_LEVELS.index, default=usual)


def is_tolerated(warning: Finding, level: str) -> bool:
    return level == "nothing" or (level == "tested" and warning.rule == "self-graded")


def _missed_by_statements(audit: Audit) -> Iterator[str]:
    for statement, support in audit.evidence.by_statement.items():
        level = audit.patch.required(statement.path)
        if level in ("proven", "witnessed") and support.evidence != "proven":
            yield level
        elif level == "witnessed" and audit.run:  # Only `verify` can see a witness hold.
            proving = [prop for prop in audit.patch.properties if prop.row.id in support.properties]
            if not any(audit.votes.property_row(prop).bits for prop in proving):
                yield level
