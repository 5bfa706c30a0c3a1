"""Which of the base's tests run, and when their run tells nothing."""

import statistics
from collections.abc import Mapping

from auditor.collect.reach import Reach
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import file_of
from auditor.run.voters.pytest_pass import Plan
from auditor.run.voters.voter_run import Tally, Vote, VoterRun

OUTPUT_LINES = 12
_NEVER_BEGAN = ("errored", "not run", "crashed", "timed out")


class Voters:
    """Starts collecting as soon as it is made, while the static analysis goes on."""

    def __init__(self, runner: Runner) -> None:
        self._patch = patch = runner.patch
        self._only = _affected(patch) if runner.options.affected else None
        files = None if self._only is None else {file_of(test) for test in self._only}
        has_tests = patch.base.test_files if files is None else files
        self._run = VoterRun(runner, patch.base, files) if has_tests else None
        self._plan = Plan()
        self._ledgered: Mapping[str, Vote] = {}

    def begin(self, ledgered: Mapping[str, Vote], has_company: bool) -> None:
        """The ledgers' tests have voted already. They run again in their places, since the order can matter."""
        left_out = {test for test, vote in ledgered.items() if not self._runs_again(test, vote)}
        left_out |= excused_tests(self._patch)
        only = None if self._only is None else sorted(self._only - left_out)
        self._plan = Plan(only=only, leave_out=sorted(left_out), has_company=has_company)
        self._ledgered = ledgered
        if self._run:
            self._run.begin(self._plan)

    def finish(self) -> Tally:
        if self._run is None:
            return Tally()
        wanted = self._patch.base.tests.keys() if self._only is None else self._only
        expected = wanted - set(self._plan.leave_out)
        tally = self._run.hold(self._plan, expected, "Running the base's tests on the patch's code")
        news = {test: vote for test, vote in tally.votes.items() if test not in self._ledgered or vote.failure}
        return Tally(news, tally.cut_short)

    def _runs_again(self, test: str, vote: Vote) -> bool:
        """Not if it has failed, ran as a campaign, or has a newer text on the target."""
        revisions, path = self._patch.revisions, file_of(test)
        is_current = revisions.base.files.get(path) == revisions.target.files.get(path)
        return is_current and not vote.failure and not any(case.trials for case in vote.cases)


def excused_tests(patch: Patch) -> frozenset[str]:
    """Those that went with their subject, or with the change that the patch exactly reverts."""
    losses = patch.survival.losses
    return frozenset(test for loss in losses if loss.subject_gone or patch.reverted for test in loss.tests)


def origins(patch: Patch, test: str) -> tuple[str, ...]:
    """The base's tests that one at head carries on."""
    fate = patch.survival.fates.get(test)
    return fate.origins if fate and fate.origins else (test,)


def _reaching(patch: Patch) -> set[str]:
    """The base's tests that reach the change at head, and those that the patch has bent."""
    reaching = (
        test for each in patch.symbols if each.change != "deleted" for test in patch.statically_reaching(each.symbol)
    )
    bent = (test for loss in patch.survival.losses for test in loss.tests)
    return {*bent, *(origin for test in set(reaching) for origin in origins(patch, test))} & patch.base.tests.keys()


def _affected(patch: Patch) -> set[str]:
    """The base's own graph is asked too, since the patch can hide a test from head's."""
    reach = Reach(patch.base)
    old = (test for each in patch.symbols if each.change != "added" for test in reach.tests_reaching(each.symbol))
    return {*_reaching(patch), *old}


def run_obstacles(tally: Tally) -> list[Obstacle]:
    """Tests that could not be run have not passed."""
    votes = tally.votes.values()
    if any(vote.failure for vote in votes) or not votes:
        return []
    if tally.cut_short:
        problem = "Too many tests hung or ended pytest, on the base as well, so the rest were not run."
        return [Obstacle(problem=problem, remedy="Leave those out, as in `-- -k 'not slow'`, or raise `--timeout`.")]
    if all(vote.result.outcome in _NEVER_BEGAN for vote in votes):
        output = statistics.mode(vote.result.output for vote in votes)  # A small sub-project may fail in its own way.
        last_lines = "\n".join(output.splitlines()[-OUTPUT_LINES:])
        return [
            Obstacle(
                problem=f"No test could be run, on the patch or on the base.\n{last_lines}",
                remedy="Check the arguments for pytest, name the project's environment with `--python`, "
                "or make generated files with `--setup`.",
            )
        ]
    return []
