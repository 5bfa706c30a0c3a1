"""Run the project: the properties first, then the base's tests beside the patch's own, and then the breaks."""

import time
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.patch import Patch
from auditor.engine.run_results import RunResults
from auditor.engine.run_summary import RunSummary
from auditor.run.measure.baseline import find_baseline
from auditor.run.measure.measure import measure
from auditor.run.measure.promotion import preview_promotions
from auditor.run.options import RunOptions
from auditor.run.probes.properties import Examination, examine_properties, runnable_properties
from auditor.run.probes.property_files import held_out_reach
from auditor.run.probes.redaction import redact
from auditor.run.process.host import Host
from auditor.run.process.python import ProjectPython, find_python
from auditor.run.process.runner import Runner
from auditor.run.voters.lost_votes import lost_votes
from auditor.run.voters.own_tests import OwnResults, OwnTests
from auditor.run.voters.voter_run import Tally
from auditor.run.voters.voters import Voters, excused_tests, run_obstacles
from auditor.symbolic.session.vacuity import loading_silences


class ProjectRun(Struct, frozen=True, kw_only=True):
    results: RunResults
    interpreter: ProjectPython
    examinations: list[Examination]
    clients: frozenset[str]  # the model clients that were imported


def run_project(patch: Patch, options: RunOptions, early: Host | None = None) -> ProjectRun:
    needs_pytest = bool(patch.base.test_files or patch.head.test_files)
    with early if early and needs_pytest else _new_host(patch, options, needs_pytest) as host:
        runner = Runner(patch, options, host)
        run = _run(runner)
        runner.finish()
    return run


def _new_host(patch: Patch, options: RunOptions, needs_pytest: bool) -> Host:
    interpreter = find_python(options.python, patch.revisions.head, needs_pytest)
    return Host(interpreter, patch.policy.replay.keep_env if options.clean else None)


def _run(runner: Runner) -> ProjectRun:
    patch, options, began = runner.patch, runner.options, time.monotonic()
    voters = Voters(runner)
    props = runnable_properties(patch, options.fixes)
    examinations, ledgered = examine_properties(runner, props)
    others, own = _run_tests(runner, voters, ledgered)
    obstacles = (*runner.import_obstacles(), *run_obstacles(others))
    shown, shown_votes = redact(examinations) if options.redact else (examinations, ledgered)
    tally = Tally(shown_votes.votes | others.votes, others.cut_short)
    results = RunResults(
        summary=_summary(runner, tally, own, shown),
        obstacles=obstacles,
        failures=tuple(vote.failure for _, vote in sorted(tally.votes.items()) if vote.failure),
    )
    if not obstacles:  # A run that can't be trusted says nothing of who votes.
        results = replace(
            results,
            passed_as_written=tally.passed_as_written,
            own_failures=tuple(own.failures),
            lost_votes=lost_votes(patch, tally, shown),
            held_out_reach={prop.ledger.property_id: held_out_reach(patch, prop) for prop in props},
        )
        if runner.watchlist.statements:
            unredacted = replace(tally, votes=ledgered.votes | others.votes)
            baseline = find_baseline(Audit(patch, results), unredacted, own, examinations)
            seconds = time.monotonic() - began
            results = replace(results, measured=measure(runner, baseline, seconds))
            previews = preview_promotions(runner, results, unredacted, own, examinations, seconds)
            results = replace(results, summary=replace(results.summary, candidates=previews))
    return ProjectRun(
        results=results, interpreter=runner.interpreter, examinations=shown, clients=frozenset(runner.clients)
    )


def _run_tests(runner: Runner, voters: Voters, ledgered: Tally) -> tuple[Tally, OwnResults]:
    """The base's tests keep one core. The static audit and the patch's own tests use the others."""
    own_tests = OwnTests(runner)
    voters.begin(ledgered.votes, has_company=own_tests.run_beside_voters)
    _audit_statically(runner.patch, has_spare_core=runner.jobs > 2 + own_tests.run_beside_voters)
    if own_tests.run_beside_voters:
        own_tests.run()
        tally = voters.finish()
    else:
        tally = voters.finish()
        own_tests.run()
    return tally, own_tests.conclude()


def _audit_statically(patch: Patch, has_spare_core: bool) -> None:
    """Work out, while the tests run, what the report will need whatever they say."""
    with loading_silences(patch.head.forms, may_fork=has_spare_core):
        _ = patch.harness, patch.authorship.identity, len(patch.head.tests)
        if patch.options.with_tests and patch.symbols:
            patch.reach.build_whole_graph()


def _summary(runner: Runner, tally: Tally, own: OwnResults, examinations: list[Examination]) -> RunSummary:
    votes = sorted(tally.votes.items())
    return RunSummary(
        python=runner.interpreter.path,
        python_version=runner.interpreter.version,
        python_source=runner.interpreter.source,
        outcomes=dict(Counter(vote.summary for _, vote in votes).most_common()),
        stood_in=tuple(test for test, vote in votes if vote.stood_in),
        excused=tuple(sorted(excused_tests(runner.patch))),
        unsteady=tuple(test for test, vote in votes if vote.blame == "unsteady-on-base"),
        frozen={test: vote.result.outcome for test, vote in votes if vote.frozen},
        own_tests=tuple(own.tests),
        probes=tuple(each.probe for each in examinations),
    )
