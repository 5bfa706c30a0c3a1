"""`check`, with what really ran in place of what could run."""

from pathlib import Path

from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.engine.reporting import report_on
from auditor.engine.result import Report
from auditor.engine.run_results import RunResults
from auditor.errors import AuditError
from auditor.run.options import RunOptions
from auditor.run.probes.properties import runnable_properties
from auditor.run.process.host import Host
from auditor.run.project_run import run_project
from auditor.run.record import RunRecord, record_of, write_record
from auditor.run.replay import replay


def verify(patch: Patch, options: RunOptions, record_path: Path | None, early: Host | None = None) -> Report:
    """A run that can't be held or trusted is an obstacle. The static findings stand all the same."""
    if options.fixes:
        runnable_properties(patch, options.fixes)  # A wrong name is a usage error.
    results = RunResults()
    try:
        run = run_project(patch, options, early)
        results = run.results
        if not results.obstacles:
            record = record_of(patch, options, run)
            if record_path:
                write_record(record_path, record)
            if patch.policy.replay.required and patch.changes_production:
                _require_replay(patch, record, options)
                results = replace(results, summary=replace(results.summary, replayed=True))
    except AuditError as error:
        results = replace(results, obstacles=(Obstacle(problem=error.problem, remedy=error.remedy),))
    return report_on(Audit(patch, results))


def _require_replay(patch: Patch, record: RunRecord, options: RunOptions) -> None:
    repeated = replay(patch, record, options)
    if not repeated.reproduced:
        reasons = " ".join([each.message for each in repeated.mismatches] or repeated.notes)
        raise AuditError(
            f"The policy requires a matching replay, and this run has none. {reasons}",
            "Properties must depend only on their seeds, or on what replay.keep_env and replay.allow_clients list.",
        )
