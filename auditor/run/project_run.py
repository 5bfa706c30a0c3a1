"""Hold the vote: the properties first, then the base's tests, then the patch's own."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.patch import Patch
from auditor.engine.run_results import RunResults
from auditor.engine.run_summary import RunSummary
from auditor.run.options import RunOptions
from auditor.run.probes.properties import Examination, examine_properties, runnable_properties
from auditor.run.probes.property_files import held_out_reach
from auditor.run.probes.redaction import redact
from auditor.run.process.python import ProjectPython, find_python
from auditor.run.process.runner import open_runner
from auditor.run.results import executions, lost_votes
from auditor.run.voters.own_tests import OwnTests
from auditor.run.voters.voter_run import Tally
from auditor.run.voters.voters import Voters, excused_tests, run_obstacles


class ProjectRun(Struct, frozen=True, kw_only=True):
    results: RunResults
    interpreter: ProjectPython
    examinations: list[Examination]
    clients: frozenset[str]  # the model clients that were imported


def run_project(patch: Patch, options: RunOptions, with_own_tests: bool = True) -> ProjectRun:
    needs_pytest = bool(patch.base.test_files or patch.head.test_files)
    interpreter = find_python(options.python, patch.revisions.head, needs_pytest)
    with open_runner(patch, options, interpreter) as runner:
        voters = Voters(runner)
        props = runnable_properties(patch, options.fixes)
        examinations, ledgered = examine_properties(runner, props)
        own_tests = OwnTests(runner, enabled=with_own_tests)
        others = voters.run(already_run=ledgered.votes.keys())
        own_results, own_executions = own_tests.run()
    obstacles = (*runner.import_obstacles(), *run_obstacles(others))
    unattributed = ledgered.unattributed | others.unattributed
    if options.redact:
        examinations, ledgered = redact(examinations)
    tally = Tally(ledgered.votes | others.votes, unattributed)
    votes = sorted(tally.votes.items())
    summary = RunSummary(
        python=interpreter.path,
        python_version=interpreter.version,
        python_source=interpreter.source,
        outcomes=dict(Counter(vote.summary for _, vote in votes).most_common()),
        stood_in=tuple(test for test, vote in votes if vote.stood_in),
        excused=tuple(sorted(excused_tests(patch))),
        unsteady=tuple(test for test, vote in votes if vote.blame == "unsteady-on-base"),
        frozen={test: vote.result.outcome for test, vote in votes if vote.frozen},
        own_tests=tuple(own_results),
        probes=tuple(each.probe for each in examinations),
    )
    failures = tuple(vote.failure for _, vote in votes if vote.failure)
    results = RunResults(summary=summary, obstacles=obstacles, failures=failures)
    if not obstacles:  # A run that can't be trusted says nothing of who votes, or of what they reach.
        results = replace(
            results,
            lost_votes=lost_votes(patch, tally, examinations),
            executed=executions(patch, runner.symbols, tally, own_executions, examinations),
            held_out_reach={prop.ledger.property_id: held_out_reach(patch, prop) for prop in props},
        )
    return ProjectRun(
        results=results, interpreter=interpreter, examinations=examinations, clients=frozenset(runner.clients)
    )
