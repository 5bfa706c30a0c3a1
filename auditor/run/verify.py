"""`check`, with what really ran in place of what could run."""

from pathlib import Path

from msgspec.structs import replace

from auditor.engine.audit import audit
from auditor.engine.patch import Patch
from auditor.engine.result import Obstacle, Report
from auditor.engine.run_results import RunResults
from auditor.errors import AuditError
from auditor.run.options import RunOptions
from auditor.run.properties import runnable_properties
from auditor.run.record import RunRecord, record_of, write_record
from auditor.run.replay import replay
from auditor.run.vote import hold_vote


def verify(patch: Patch, options: RunOptions, record_path: Path | None) -> Report:
    """A run that can't be held or trusted is an obstacle. The static findings stand all the same."""
    if options.fixes:
        runnable_properties(patch, options.fixes)  # A wrong name is a usage error.
    try:
        results = _run(patch, options, record_path)
    except AuditError as error:
        results = RunResults(obstacles=(Obstacle(problem=error.problem, remedy=error.remedy),))
    patch.run = results
    return audit(patch)


def _run(patch: Patch, options: RunOptions, record_path: Path | None) -> RunResults:
    run = hold_vote(patch, options)
    if run.results.obstacles:
        return run.results
    record = record_of(patch, options, run)
    if record_path:
        write_record(record_path, record)
    if not (patch.policy.replay.required and patch.changes_production):
        return run.results
    if obstacle := _replay_obstacle(patch, record, options):
        return replace(run.results, obstacles=(obstacle,))
    return replace(run.results, summary=replace(run.results.summary, replayed=True))


def _replay_obstacle(patch: Patch, record: RunRecord, options: RunOptions) -> Obstacle | None:
    try:
        repeated = replay(patch, record, options)
    except AuditError as error:
        return Obstacle(problem=f"The policy requires a replay, which failed. {error.problem}", remedy=error.remedy)
    if repeated.reproduced:
        return None
    reasons = " ".join([each.message for each in repeated.mismatches] or repeated.notes)
    return Obstacle(
        problem=f"The policy requires a matching replay, and this run has none. {reasons}",
        remedy="Give the project a property that depends on nothing but its seed, or list what it needs in replay.",
        path=patch.policy.path,
    )
