"""Run the patch's own tests on both trees. What they show is reported, and never votes."""

import re

from msgspec import Struct

from auditor.engine.lineage import is_patchs_own
from auditor.engine.run_results import OwnFailure
from auditor.engine.run_summary import OwnResult, OwnTest
from auditor.run.process.events import Finished
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import BROKEN, PassedCase, file_of, overall, worst
from auditor.run.voters.pytest_pass import Plan, PytestPass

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
    """Starts collecting as soon as it is made."""

    def __init__(self, runner: Runner) -> None:
        self._patch = patch = runner.patch
        # A test that gained checks counts, since the base's text of it lacks them.
        changes = patch.test_changes if runner.options.measures else {}
        self._tests = sorted(test for test, change in changes.items() if is_patchs_own(patch, test) or change.footing)
        self._passes: tuple[PytestPass, PytestPass] | None = None
        if files := {file_of(test) for test in self._tests}:
            on_patch, on_base = runner.overlays.on_patch(patch.head), runner.overlays.on_base(patch.head)
            self._passes = PytestPass(runner, on_patch, files, on_base=on_base), PytestPass(runner, on_base, files)

    def run(self) -> OwnResults:
        if self._passes is None:
            return OwnResults()
        plan = Plan(only=self._tests)
        patch_pass, base_pass = self._passes
        on_patch = patch_pass.run(plan, "Running the patch's own tests", gives_up_at=lambda case: True)
        on_base = base_pass.run(plan, "Running the patch's own tests on the base")
        answerable = [test for test in self._tests if test not in self._patch.frozen]
        return OwnResults(
            tests=[OwnTest(test, _classify(on_patch.of_test(test), on_base.of_test(test))) for test in self._tests],
            failures=[failure for test in answerable if (failure := _failure(test, on_patch.of_test(test)))],
            executed={test: on_patch.executed_by(on_patch.of_test(test)) for test in self._tests},
            passed_cases=on_patch.passed,
        )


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
