"""One answer from two jobs: the audit that ran nothing, and the report of a job that ran the patch under `verify`.

The patch's code could have written that report. So it is believed only about what a run can show: the evidence for
changed statements, that a test passes with its old set-up, and failures. It removes no error, and approves nothing.
"""

from collections.abc import Iterator, Set

import msgspec
from msgspec.structs import replace

from auditor.engine.adaptations import with_adaptations_apart
from auditor.engine.finding import Finding
from auditor.engine.findings import approved_and_sorted
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.engine.registry import all_rules
from auditor.engine.result import Report
from auditor.engine.verdict import decide, exit_status_given
from auditor.errors import AuditError

EVIDENCE_RULES = ("self-graded", "untested-change")
_REWRITTEN = "expectation-rewritten"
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
    if not measured.obstacles and _changes(measured) != _changes(inferred):
        raise AuditError("The verify job's report lists other changes than this audit finds.", _RUN_AGAIN)
    return measured


def with_measurement(patch: Patch, inferred: Report, measured: Report, *, may_clear: bool) -> Report:
    """Without `may_clear`, the measurement can only add findings."""
    report = replace(
        inferred, obstacles=tuple(dict.fromkeys((*inferred.obstacles, *measured.obstacles))), run=measured.run
    )
    kept = with_adaptations_apart(inferred.findings)
    measured = replace(measured, findings=tuple(with_adaptations_apart(measured.findings)))
    if may_clear and not measured.obstacles:
        harmless = _with_harmless_set_up(patch, measured)
        kept = [each for each in kept if not _is_settled_by_run(each, harmless)]
        report = replace(
            report, symbols=measured.symbols, statements=measured.statements, properties=measured.properties
        )
    known = {each.fingerprint for each in kept}
    # A run can only narrow a finding about a rewritten test, so the wider one that was kept says it already.
    may_add = all_rules().keys() - {_REWRITTEN}
    added = [each for each in measured.findings if each.rule in may_add and each.fingerprint not in known]
    findings = approved_and_sorted(patch, kept + added, lambda: list(inferred.findings))
    verdict = decide(findings, report.obstacles, report.symbols, report.statements)
    status, require = exit_status_given(patch, verdict, findings, _missed_levels(patch, report, measured))
    return replace(report, findings=tuple(findings), verdict=verdict, exit_status=status, require=require)


def without_measurement(inferred: Report, error: AuditError) -> Report:
    """A verify job that breaks must not be a way round it."""
    report = replace(inferred, obstacles=(*inferred.obstacles, Obstacle(problem=error.problem, remedy=error.remedy)))
    return report if report.verdict == "blocked" else replace(report, verdict="void", exit_status=2)


def _with_harmless_set_up(patch: Patch, measured: Report) -> set[str]:
    """The tests in which this audit finds only a new set-up, and against which `verify` holds nothing."""
    rewrites = [loss for loss in patch.survival.losses if loss.kind == "rewritten" and not loss.follows_harmlessly]
    with_new_set_up = {test for loss in rewrites if loss.is_setup for test in loss.tests}
    with_new_check = {test for loss in rewrites if not loss.is_setup for test in loss.tests}
    still_doubted = {test for each in measured.findings if each.rule == _REWRITTEN for test in each.tests}
    return with_new_set_up - with_new_check - still_doubted


def _is_settled_by_run(finding: Finding, with_harmless_set_up: Set[str]) -> bool:
    if finding.severity == "error":
        return False
    if finding.rule == _REWRITTEN:
        return bool(finding.tests) and with_harmless_set_up >= set(finding.tests)
    return finding.rule in EVIDENCE_RULES


def _changes(report: Report) -> tuple[Set[str], Set[tuple[str, str, int, str]]]:
    statements = {(row.symbol, row.path, row.line, row.change) for row in report.statements}
    return {row.id for row in report.symbols}, statements


def _missed_levels(patch: Patch, report: Report, measured: Report) -> Iterator[str]:
    """A report does not say which property proves which statement, so `verify`'s exit status speaks for witnesses."""
    lacks_witness = not any(row.bits for row in measured.properties)
    lacks_witness |= measured.require == "witnessed" and measured.exit_status != 0
    for row in report.statements:
        level = patch.required(row.path)
        if (level in ("proven", "witnessed") and row.evidence != "proven") or (level == "witnessed" and lacks_witness):
            yield level
