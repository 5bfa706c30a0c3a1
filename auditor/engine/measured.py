"""One answer from two jobs: the audit that ran nothing, and the report of a job that ran the patch under `verify`.

The patch's code could have written that report. So it is believed about the evidence for changed statements, and
about failures. It can't remove any other finding, and it approves nothing.
"""

import msgspec
from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.findings import approved_and_sorted
from auditor.engine.obstacle import Obstacle
from auditor.engine.registry import all_rules
from auditor.engine.result import Report
from auditor.engine.verdict import decide, exit_status
from auditor.errors import AuditError

EVIDENCE_RULES = ("self-graded", "untested-change")
_RUN_AGAIN = "Read the log of the verify job, and run it again."


def read_measurement(content: bytes | None, inferred: Report) -> Report:
    if content is None:
        raise AuditError("The verify job left no report.", _RUN_AGAIN)
    try:
        measured = msgspec.json.decode(content, type=Report)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        remedy = "Install the same version of the auditor in both jobs."
        raise AuditError("The verify job's report can't be read.", remedy) from None
    if measured.head is None and measured.obstacles:
        raise AuditError(f"The verify job failed. {' '.join(it.problem for it in measured.obstacles)}", _RUN_AGAIN)
    if (measured.base, measured.head) != (inferred.base, inferred.head) or measured.uncommitted:
        raise AuditError("The verify job's report is about other commits.", _RUN_AGAIN)
    if measured.run is None:
        raise AuditError("The verify job's report is of an audit that ran nothing.", "Have it run `auditor verify`.")
    return measured


def with_measurement(audit: Audit, inferred: Report, measured: Report, *, may_clear: bool) -> Report:
    """Without `may_clear`, the measurement can only add findings."""
    run_rules = {rule.id for rule in all_rules().values() if rule.scope == "verify"}
    findings = [each for each in measured.findings if each.rule in run_rules]
    if may_clear and not measured.obstacles:
        findings += filter(_is_about_evidence, measured.findings)
        findings += (each for each in inferred.findings if not _is_about_evidence(each))
        shown = replace(
            inferred, symbols=measured.symbols, statements=measured.statements, properties=measured.properties
        )
    else:
        findings += inferred.findings
        shown = inferred
    obstacles = tuple(dict.fromkeys((*inferred.obstacles, *measured.obstacles)))
    return _decided(audit, replace(shown, obstacles=obstacles, run=measured.run), findings)


def without_measurement(audit: Audit, inferred: Report, error: AuditError) -> Report:
    """A verify job that breaks must not be a way round it."""
    obstacle = Obstacle(problem=error.problem, remedy=error.remedy)
    return _decided(audit, replace(inferred, obstacles=(*inferred.obstacles, obstacle)), list(inferred.findings))


def _is_about_evidence(finding: Finding) -> bool:
    return finding.rule in EVIDENCE_RULES and finding.severity != "error"


def _decided(audit: Audit, report: Report, findings: list[Finding]) -> Report:
    findings = approved_and_sorted(audit.patch, findings)
    verdict = decide(findings, report.obstacles, report.symbols, report.statements)
    status, require = exit_status(audit, verdict, findings)
    return replace(report, findings=tuple(findings), verdict=verdict, exit_status=status, require=require)
