"""What the pre-commit hook reports, once it knows that the commit bears on a record."""

from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.findings import collect_findings
from auditor.engine.patch import Patch
from auditor.engine.properties import head_validator
from auditor.engine.record_findings import fault_finding
from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.inspection import find_faults
from auditor.records.records import is_ledger_path


def hook_findings(patch: Patch, inspects_all: bool) -> list[Finding]:
    findings = [
        finding for finding in collect_findings(Audit(patch), ("records",)) if _is_about_a_record(patch, finding)
    ]
    if inspects_all:
        reported = {(finding.path, finding.field) for finding in findings if finding.severity != "note"}
        faults = [fault for fault in _faults(patch) if (fault.path, fault.field) not in reported]
        superseded = {(fault.path, fault.field) for fault in faults}
        findings = [*faults, *(finding for finding in findings if (finding.path, finding.field) not in superseded)]
    return findings


def _is_about_a_record(patch: Patch, finding: Finding) -> bool:
    """Rerun marks and plain tests are left to the full check, which sees them whether or not a record changed."""
    path = finding.path or ""
    is_record = path == FREEZE_FILE or is_ledger_path(path, patch.records.folder)
    if finding.rule in ("flake-on-patch", "freeze-edited"):
        return is_record
    return is_record or finding.severity == "error"


def _faults(patch: Patch) -> Iterator[Finding]:
    for fault in find_faults(head_validator(patch), patch.policy):
        yield fault_finding(patch, fault.rule, "error", fault.path, fault.problem)
