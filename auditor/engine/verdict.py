"""The verdict, and the exit status that the policy makes of it."""

from collections.abc import Iterator, Sequence

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.engine.result import SymbolRow, Verdict
from auditor.records.policy import REQUIRE_LEVELS


def decide(findings: Sequence[Finding], obstacles: Sequence[Obstacle], symbols: Sequence[SymbolRow]) -> Verdict:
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
    return "proven" if all(symbol.evidence == "proven" for symbol in symbols) else "guarded"


def exit_status(audit: Audit, verdict: Verdict, findings: Sequence[Finding]) -> tuple[int, str]:
    """The status, with the strictest `require` level that the patch misses, or else the level that it met."""
    patch = audit.patch
    usual = patch.options.require or patch.policy.default_require
    if verdict in ("blocked", "void", "approved", "no-change"):
        return {"blocked": 1, "void": 2}.get(verdict, 0), usual
    warned = [finding.path for finding in findings if finding.severity == "warning" and not finding.approved]
    levels = [_required(patch, path) for path in warned]
    missed = [*(level for level in levels if level != "nothing"), *_missed_by_symbols(audit)]
    if missed:
        return 1, max(missed, key=REQUIRE_LEVELS.index)
    return 0, "nothing" if warned else usual


def _missed_by_symbols(audit: Audit) -> Iterator[str]:
    for symbol, row in audit.evidence.by_symbol.items():
        level = _required(audit.patch, symbol.path)
        if level == "witnessed":
            met = any(audit.evidence.property_row(prop).bits for prop in audit.evidence.proving_properties(symbol))
            met = met or (audit.run is None and row.evidence == "proven")  # Only `verify` can see a witness hold.
        else:
            met = level != "proven" or row.evidence == "proven"
        if not met:
            yield level


def _required(patch: Patch, path: str | None) -> str:
    return patch.options.require or (patch.policy.require_for(path) if path else patch.policy.default_require)
