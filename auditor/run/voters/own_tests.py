"""Run the patch's own tests on both trees. What they show is reported, and never votes."""

import re

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.lineage import is_patchs_own
from auditor.engine.run_results import OwnFailure
from auditor.engine.run_summary import OwnResult, OwnTest
from auditor.run.process.events import Finished
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import BROKEN, PassedCase, PassOutcomes, file_of, overall, worst
from auditor.run.voters.pytest_pass import Plan, PytestPass

_TITLE = "Running the patch's own tests"
_MISSING_API = re.compile(
    r"\b(ImportError|ModuleNotFoundError|NameError|AttributeError(?!: 'NoneType'))\b"
    r"|\bTypeError: .*(unexpected keyword argument|positional argument)"
).search


class OwnResults(Struct, frozen=True, kw_only=True):
    tests: list[OwnTest] = []
    failures: list[OwnFailure] = []
    executed: dict[str, set[str]] = {}  # the points that each ran, whether or not it passed
    passed_cases: dict[str, list[PassedCase]] = {}


class OwnTests:
    """Starts as soon as it is made. On the patch they run as in plain pytest, after the tests before them."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._patch = runner, runner.patch
        patch = runner.patch
        # A test that gained checks counts, since the base's text of it lacks them.
        changes = patch.test_changes if runner.options.measures else {}
        self._tests = sorted(test for test, change in changes.items() if is_patchs_own(patch, test) or change.footing)
        self._files = {file_of(test) for test in self._tests}
        self._in_order = not runner.options.affected
        self._on_patch, self._on_base = PassOutcomes(), PassOutcomes()
        self._first = self._start(self._in_order) if self._tests else None
        self.run_beside_voters = bool(self._tests) and runner.jobs > 1
        self._first_plan = replace(_plan(self._tests, self._in_order), has_company=self.run_beside_voters)
        if self._first and self.run_beside_voters:
            self._first.begin(self._first_plan)

    def _start(self, in_order: bool) -> PytestPass:
        """It explains no failure, since each is run again."""
        overlays, head = self._runner.overlays, self._patch.head
        on_patch, on_base = overlays.on_patch(head), overlays.on_base(head)
        return PytestPass(self._runner, on_patch, self._files, whole=in_order, explains=False, on_base=on_base)

    def run(self) -> None:
        if self._first is None:
            return
        overlay = self._runner.overlays.on_base(self._patch.head)
        on_base = PytestPass(self._runner, overlay, self._files, switches=False, explains=False)
        self._on_patch = self._first.run(self._first_plan, _TITLE, gives_up_at=lambda case: True)
        if self._on_patch.cut_short and not self._broken():  # Earlier tests hung, or kept ending the process.
            self._in_order = False
            self._on_patch = self._start(False).run(Plan(only=self._tests), _TITLE, gives_up_at=lambda case: True)
        self._on_base = on_base.run(Plan(only=self._tests), f"{_TITLE} on the base")

    def conclude(self) -> OwnResults:
        """Call this once nothing else is running."""
        results = {test: self._on_patch.of_test(test) for test in self._tests}
        executed = {test: self._on_patch.executed_by(results[test]) for test in self._tests}
        results |= self._repeat(self._broken())
        answerable = [test for test in self._tests if test not in self._patch.frozen]
        return OwnResults(
            tests=[OwnTest(test, _classify(results[test], self._on_base.of_test(test))) for test in self._tests],
            failures=[failure for test in answerable if (failure := _failure(test, results[test]))],
            executed=executed,
            passed_cases={test: self._on_patch.passed.get(test, []) for test in self._tests},
        )

    def _broken(self) -> list[str]:
        return [test for test in self._tests if overall(self._on_patch.of_test(test)).outcome in BROKEN]

    def _repeat(self, tests: list[str]) -> dict[str, list[Finished]]:
        """With no switches and nothing beside them, so that a failure is one that plain pytest would show."""
        if not tests:
            return {}
        overlay = self._runner.overlays.on_patch(self._patch.head).afresh()
        again = PytestPass(self._runner, overlay, self._files, whole=self._in_order, switches=False)
        ran = again.run(_plan(tests, self._in_order), "Repeating those that failed", gives_up_at=lambda case: True)
        return {test: ran.of_test(test) for test in tests if overall(ran.of_test(test)).outcome != "not run"}


def _plan(tests: list[str], in_order: bool) -> Plan:
    return Plan(until=tests) if in_order else Plan(only=tests)


def lacks_api(cause: str) -> bool:
    """Whether an exception shows only that a module, name or parameter is not there."""
    return bool(_MISSING_API(cause))


def _failure(test: str, results: list[Finished]) -> OwnFailure | None:
    broken = [result for result in results if result.outcome in BROKEN]
    if not broken:
        return None
    shown = worst(broken)
    cases = tuple(result.id for result in broken)
    return OwnFailure(test=test, outcome=shown.outcome, cases=cases, cause=shown.cause, output=shown.output)


def _classify(on_patch: list[Finished], on_base: list[Finished]) -> OwnResult:
    outcome = overall(on_patch).outcome
    if outcome != "passed":
        return "errors" if outcome in BROKEN else "skipped"
    if overall(on_base).outcome == "passed":
        return "passes-on-both"
    failures = [result for result in on_base if result.outcome in BROKEN]
    shows_behaviour = any(not lacks_api(result.cause or result.output) for result in failures)
    return "fails-on-base" if shows_behaviour else "needs-new-api"
