"""Run tests that predate the patch on the patch's code, and count what they say."""

from collections.abc import Collection, Mapping, Set
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.frozen import tests_named_by
from auditor.engine.patch import Patch
from auditor.engine.run_results import VoterFailure
from auditor.records.heldout import Files
from auditor.records.ledger import plain_test_id
from auditor.run.blame import Blame, assign_blame
from auditor.run.blends import Blend, readable
from auditor.run.events import Finished
from auditor.run.outcomes import Outcomes, file_of, holders, overall, worst
from auditor.run.pytest_pass import Plan, PytestPass
from auditor.run.runner import Runner
from auditor.run.stand_ins import find_stand_ins, heads_text, under_old_ids
from auditor.suite.suite import Suite

_ON_BASE = "Trying on the base what did not pass"


class Vote(Struct, frozen=True, kw_only=True):
    """One test's part in a ballot."""

    result: Finished  # its most telling case
    cases: tuple[Finished, ...]
    executed: frozenset[int]
    blame: Blame | None = None
    accusation: VoterFailure | None = None
    frozen: bool = False
    stood_in: bool = False

    @property
    def passed(self) -> bool:
        return self.result.outcome == "passed"

    @property
    def counts(self) -> bool:
        """A test that accuses the patch has voted too."""
        return self.passed or self.accusation is not None


class Tally(Struct, frozen=True):
    votes: dict[str, Vote] = {}
    unattributed: frozenset[int] = frozenset()
    cut_short: bool = False


class Ballot:
    """Starts collecting as soon as it is made."""

    def __init__(
        self, runner: Runner, suite: Suite, files: Collection[str] | None, overlay: Mapping[str, Files] | None = None
    ) -> None:
        self._runner, self._files, self._patch = runner, files, runner.patch
        self._on_patch = runner.blender.on_patch(suite).overlaid(overlay or {})
        self._on_base = runner.blender.on_base(suite).overlaid(overlay or {})
        self._first = PytestPass(runner, self._on_patch, files, serial=False)
        self._plan = Plan()
        self._stand_ins: dict[str, frozenset[str]] = {}
        self._standby: PytestPass | None = None
        self._base_results: dict[str, Finished] = {}

    def hold(self, plan: Plan, expected: Set[str], title: str) -> Tally:
        """Each `expected` test needs a report, as does any other that pytest collects."""
        self._plan = plan
        outcomes = self._first.run(plan, title, on_skip=self._warm_up_base, gives_up_at=self._only_hangs_on_patch)
        tests = [*outcomes.by_test, *sorted(expected - outcomes.by_test.keys())]
        # What is held out has no list of tests to expect, so a file or folder that yields none answers for itself.
        heard_of = {name for test in tests for name in (test, *holders(test))}
        tests += [name for name in plan.only or () if name not in heard_of]
        self._stand_ins = find_stand_ins(self._patch, tests, outcomes)
        if self._stand_ins:
            outcomes = outcomes.with_cases_of(self._run_stand_ins(self._stand_ins))
        frozen = _frozen_tests(self._patch)
        excused = ("passed", "xpassed", "not run") if outcomes.cut_short else ("passed", "xpassed")
        suspects = {
            result.id: result
            for test in tests
            if test not in frozen
            for result in _telling(outcomes.of_test(test))
            if result.outcome not in excused
        }
        blames = assign_blame(suspects, self, self._runner.options.repeats)
        blamed: dict[str, dict[Finished, Blame]] = {}
        for case, blame in blames.items():
            blamed.setdefault(plain_test_id(case), {})[suspects[case]] = blame
        votes = {test: self._vote(test, outcomes, blamed.get(test, {}), test in frozen) for test in tests}
        return Tally(votes, frozenset(outcomes.trace.unattributed), outcomes.cut_short)

    def _vote(self, test: str, outcomes: Outcomes, blames: Mapping[Finished, Blame], frozen: bool) -> Vote:
        cases = outcomes.of_test(test)
        passing = [case for case in cases if case.outcome == "passed"]
        vote = Vote(
            result=overall(cases),
            cases=tuple(cases),
            executed=frozenset(outcomes.executed_by(passing or cases)),
            frozen=frozen,
            stood_in=test in self._stand_ins,
        )
        for blame in ("patch", "unsteady-on-patch", "unsteady-on-base", "shared"):
            if found := [result for result in blames if blames[result] == blame]:
                result = worst(found)
                accusation = VoterFailure(
                    test=test,
                    steady=blame == "patch",
                    outcome=result.outcome,
                    on_base=self._base_results.get(result.id, result).outcome,
                    cases=tuple(each.id for each in found),
                    cause=result.cause,
                    output=result.output,
                )
                accuses = blame in ("patch", "unsteady-on-patch")
                return replace(vote, result=result, blame=blames[result], accusation=accusation if accuses else None)
        return vote

    def _warm_up_base(self) -> None:
        """Most suites skip something, which has to be tried on the base. Let it collect in the meantime."""
        if self._standby is None and self._files_with_skips:
            self._standby = PytestPass(self._runner, self._on_base, self._files_with_skips)

    @cached_property
    def _files_with_skips(self) -> set[str]:
        suite = self._on_base.tests
        sources = readable(suite.tree, (path for path in suite.test_files if path in (self._files or [path])))
        return {path for path, source in sources.items() if b"skip" in source or b"xfail" in source}

    def _only_hangs_on_patch(self, case: str) -> bool:
        """Then the patch is stopped anyway, and every other test could take as long."""
        (trial,) = self.on_base([case], 1)
        is_frozen = plain_test_id(case) in _frozen_tests(self._patch)
        return not is_frozen and self.passes_on_base(Finished(case, "timed out"), trial.of_case(case))

    def passes_on_base(self, on_patch: Finished, on_base: Finished) -> bool:
        if on_base.outcome == "xfailed":  # A strict mark that the patch left in place turns its CI red.
            holds = on_patch.outcome == "failed" and file_of(on_patch.id) not in self._patch.changed
        else:  # A test that is slow on the base too may just have been unlucky.
            is_slow = on_patch.outcome == "timed out" and on_base.seconds > self._runner.timeout / 2
            holds = on_base.outcome == "passed" and not is_slow
        if holds:
            self._base_results[on_patch.id] = on_base
        return holds

    def on_base(self, cases: Collection[str], times: int) -> list[Outcomes]:
        if cases and times == 1 and self._standby and self._files_with_skips.issuperset(map(file_of, cases)):
            standby, self._standby = self._standby, None
            return [standby.run(self._plan_for(cases), _ON_BASE)]
        return self._repeat(self._on_base, cases, times, _ON_BASE)

    def on_patch(self, cases: Collection[str], times: int) -> list[Outcomes]:
        stand_ins = {case: self._stand_ins[case] for case in cases if case in self._stand_ins}
        trials = self._repeat(self._on_patch, set(cases) - stand_ins.keys(), times, "Repeating it on the patch")
        return [trial.with_cases_of(self._run_stand_ins(stand_ins)) for trial in trials] if stand_ins else trials

    def whole_base(self) -> Outcomes:
        whole = PytestPass(self._runner, self._on_base, self._files, serial=False)
        return whole.run(self._plan, "Running the same tests in the same order on the base")

    def _repeat(self, blend: Blend, cases: Collection[str], times: int, title: str) -> list[Outcomes]:
        if not cases:
            return [Outcomes() for _ in range(times)]
        files = {file_of(case) for case in cases}
        return [PytestPass(self._runner, blend, files).run(self._plan_for(cases), title) for _ in range(times)]

    def _plan_for(self, cases: Collection[str]) -> Plan:
        return replace(self._plan, only=sorted(cases))

    def _run_stand_ins(self, stand_ins: Mapping[str, frozenset[str]]) -> Outcomes:
        heirs = {heir for each in stand_ins.values() for heir in each}
        blend = self._on_patch.overlaid(heads_text(self._patch, heirs))
        (outcomes,) = self._repeat(blend, heirs, 1, "Running head's text of tests that followed a rename")
        return under_old_ids(outcomes, stand_ins)


def _telling(results: list[Finished]) -> list[Finished]:
    """When no case ran at all, it is the test as a whole that is compared, whatever its cases are called."""
    if {result.outcome for result in results} <= {"skipped", "xfailed"}:
        return [replace(results[0], id=plain_test_id(results[0].id))]
    return results


def _frozen_tests(patch: Patch) -> set[str]:
    """By their ids on the target."""
    holding = [freeze for freeze in patch.records.freezes if freeze.holds(patch.options.today)]
    return {test for freeze in holding for test in tests_named_by(freeze, patch.records, patch.target)}
