"""Run tests that predate the patch on the patch's code, and count what they say."""

from collections.abc import Collection, Mapping, Set
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.suite import Suite
from auditor.engine.frozen import tests_named_by
from auditor.engine.patch import Patch
from auditor.engine.run_results import VoterFailure
from auditor.records.ledgers.heldout import Files
from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.process.events import Finished
from auditor.run.process.runner import Runner
from auditor.run.voters.blame import ACCUSING, Blame, assign_blame
from auditor.run.voters.outcomes import PassedCase, PassOutcomes, holders, overall, worst
from auditor.run.voters.pytest_pass import Plan, PytestPass
from auditor.run.voters.reruns import Reruns, Standby
from auditor.run.voters.stand_ins import find_stand_ins


class Vote(Struct, frozen=True, kw_only=True):
    """What one test said."""

    result: Finished  # its most telling case
    cases: tuple[Finished, ...]
    executed: frozenset[str]
    passed_cases: tuple[PassedCase, ...] = ()
    blame: Blame | None = None
    failure: VoterFailure | None = None
    frozen: bool = False
    stood_in: bool = False

    @property
    def passed(self) -> bool:
        return self.result.outcome == "passed"

    @property
    def summary(self) -> str:
        return self.result.outcome + (" on both trees" if self.blame == "shared" else "")

    @property
    def counts(self) -> bool:
        """A test that accuses the patch has voted too."""
        return self.passed or self.failure is not None


class Tally(Struct, frozen=True):
    votes: dict[str, Vote] = {}
    cut_short: bool = False

    @property
    def passed_as_written(self) -> frozenset[str]:
        """The tests whose old text passed every time."""
        votes = self.votes.items()
        return frozenset(test for test, vote in votes if vote.passed and not vote.blame and not vote.stood_in)


class VoterRun:
    """Starts collecting as soon as it is made."""

    def __init__(
        self, runner: Runner, suite: Suite, files: Collection[str] | None, overlay: Mapping[str, Files] | None = None
    ) -> None:
        self._runner, self._files = runner, files
        self._on_patch = runner.overlays.on_patch(suite).overlaid(overlay or {})
        self._on_base = runner.overlays.on_base(suite).overlaid(overlay or {})
        self._standby = Standby(runner, self._on_base, files)
        self._looked_up: set[str] = set()  # points
        self._first = self._start()

    def _start(self) -> PytestPass:
        return PytestPass(
            self._runner, self._on_patch, self._files, serial=False, on_base=self._on_base, on_news=self._look_ahead
        )

    def _look_ahead(self, outcomes: PassOutcomes) -> None:
        """Use the wait for work that would otherwise follow it."""
        if outcomes.has_skips:
            self._standby.start()
        if on_import := outcomes.trace.on_import - self._looked_up:
            self._looked_up |= on_import
            _find_dependents(self._runner, on_import)

    def begin(self, plan: Plan) -> None:
        self._first.begin(plan)

    def hold(self, plan: Plan, expected: Set[str], title: str) -> Tally:
        """Each `expected` test needs a report, as does any other that pytest collects."""
        tally = self._count(self._first, plan, expected, title)
        if plan.has_company and any(map(_may_be_due_to_company, tally.votes.values())):
            self._on_patch = self._on_patch.afresh()
            alone = replace(plan, has_company=False)
            return self._count(self._start(), alone, expected, f"{title}, with nothing beside them")
        return tally

    def _count(self, first: PytestPass, plan: Plan, expected: Set[str], title: str) -> Tally:
        reruns = Reruns(
            self._runner, self._on_patch, self._on_base, self._files, replace(plan, has_company=False), self._standby
        )
        frozen = _frozen_tests(self._runner.patch)

        def only_hangs_on_patch(case: str) -> bool:
            """Then the patch is stopped anyway, and every other test could take as long."""
            if plain_test_id(case) in frozen:
                return False
            return reruns.passes_on_base(Finished(case, "timed out"), reruns.on_base([case], 1)[0].of_case(case))

        outcomes = first.run(plan, title, gives_up_at=only_hangs_on_patch)
        tests = _roll(outcomes, plan, expected)
        reruns.stand_ins = find_stand_ins(self._runner.patch, tests, outcomes)
        outcomes = reruns.with_stand_ins(outcomes, reruns.stand_ins)
        suspects = _suspects(outcomes, [test for test in tests if test not in frozen])
        blames: dict[str, dict[Finished, Blame]] = {test: {} for test in tests}
        for case, blame in assign_blame(suspects, reruns, self._runner.options.repeats, plan.has_company).items():
            blames[plain_test_id(case)][suspects[case]] = blame
        votes = {test: _vote(test, outcomes, blames[test], reruns, test in frozen) for test in tests}
        return Tally(votes, outcomes.cut_short)


def _find_dependents(runner: Runner, on_import: Set[str]) -> None:
    """A break of what ran on import is put to the tests that reach it. The call graph remembers its answers."""
    for statement, point in runner.watchlist.statements.items():
        if point in on_import and statement.kind != "default":
            _ = runner.patch.statically_reaching(statement.symbol) & runner.patch.head.tests.keys()


def _may_be_due_to_company(vote: Vote) -> bool:
    return vote.blame == "disturbed" or (vote.failure is not None and vote.result.outcome == "timed out")


def _roll(outcomes: PassOutcomes, plan: Plan, expected: Set[str]) -> list[str]:
    """Tests that are generated or held out can't be expected by name, so a file that yields none answers for them."""
    tests = [*outcomes.by_test, *sorted(expected - outcomes.by_test.keys())]
    heard_of = {name for test in (*tests, *plan.leave_out) for name in (test, *holders(test))}
    wanted = [name for name in outcomes.uncollected if name.endswith(".py")] if plan.only is None else plan.only
    return tests + [name for name in wanted if name not in heard_of]


def _suspects(outcomes: PassOutcomes, tests: list[str]) -> dict[str, Finished]:
    blameless = ("passed", "xpassed", "not run") if outcomes.cut_short else ("passed", "xpassed")
    left_out = outcomes.oversized - outcomes.by_test.keys()
    results = (result for test in tests if test not in left_out for result in _telling(outcomes.of_test(test)))
    return {result.id: result for result in results if result.outcome not in blameless}


def _vote(test: str, outcomes: PassOutcomes, blames: Mapping[Finished, Blame], reruns: Reruns, frozen: bool) -> Vote:
    cases = outcomes.of_test(test)
    passing = [case for case in cases if case.outcome == "passed"]
    blame = min(blames.values(), key=get_args(Blame).index, default=None)
    blamed = [result for result in blames if blames[result] == blame]
    result = worst(blamed) if blamed else overall(cases)
    failure = VoterFailure(
        test=test,
        steady=blame != "unsteady-on-patch",
        passes_alone=blame == "patch-in-order",
        outcome=result.outcome,
        on_base="xfailed" if result.id in reruns.expected_failures else "passed",
        cases=tuple(each.id for each in blamed),
        cause=result.cause,
        output=result.output,
    )
    return Vote(
        result=result,
        cases=tuple(cases),
        executed=frozenset(outcomes.executed_by(passing or cases)),
        passed_cases=tuple(outcomes.passed.get(test, ())),
        blame=blame,
        failure=failure if blame in ACCUSING else None,
        frozen=frozen,
        stood_in=test in reruns.stand_ins,
    )


def _telling(results: list[Finished]) -> list[Finished]:
    """When no case ran at all, it is the test as a whole that is compared, whatever its cases are called."""
    if {result.outcome for result in results} <= {"skipped", "xfailed"}:
        return [replace(results[0], id=plain_test_id(results[0].id))]
    return results


def _frozen_tests(patch: Patch) -> set[str]:
    """By their ids on the target."""
    holding = [freeze for freeze in patch.records.freezes if freeze.holds(patch.options.today)]
    return {test for freeze in holding for test in tests_named_by(freeze, patch.records, patch.target)}
