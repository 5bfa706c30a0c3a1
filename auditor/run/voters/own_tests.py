"""Run the patch's own tests on both trees. What they show is reported, and never votes."""

import re

from auditor.engine.lineage import is_patchs_own
from auditor.engine.run_summary import OwnResult, OwnTest
from auditor.run.process.events import Finished
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import BROKEN, file_of, overall
from auditor.run.voters.pytest_pass import Plan, PytestPass

_MISSING_API = re.compile(
    r"\b(ImportError|ModuleNotFoundError|NameError|AttributeError(?!: 'NoneType'))\b"
    r"|\bTypeError: .*(unexpected keyword argument|positional argument)"
).search


class OwnTests:
    """Starts collecting as soon as it is made."""

    def __init__(self, runner: Runner, enabled: bool) -> None:
        patch = runner.patch
        # A test that gained checks counts, since the base's text of it lacks them.
        fates = patch.survival.fates if enabled else {}
        self._tests = sorted(test for test, fate in fates.items() if is_patchs_own(patch, test) or fate.footing)
        files = {file_of(test) for test in self._tests}
        builders = (runner.overlays.on_patch, runner.overlays.on_base) if files else ()
        self._passes = [PytestPass(runner, overlay(patch.head), files) for overlay in builders]

    def run(self) -> tuple[list[OwnTest], dict[str, set[int]]]:
        """Their results, and the changed functions that each executed."""
        if not self._passes:
            return [], {}
        plan = Plan(only=self._tests)
        on_patch = self._passes[0].run(plan, "Running the patch's own tests", gives_up_at=lambda case: True)
        on_base = self._passes[1].run(plan, "Running the patch's own tests on the base")
        results = [OwnTest(test, _classify(on_patch.of_test(test), on_base.of_test(test))) for test in self._tests]
        return results, {test: on_patch.executed_by(on_patch.of_test(test)) for test in self._tests}


def _classify(on_patch: list[Finished], on_base: list[Finished]) -> OwnResult:
    outcome = overall(on_patch).outcome
    if outcome != "passed":
        return "errors" if outcome in BROKEN else "skipped"
    if overall(on_base).outcome == "passed":
        return "passes-on-both"
    failures = [result for result in on_base if result.outcome in BROKEN]
    shows_behaviour = any(not _MISSING_API(result.cause or result.output) for result in failures)
    return "fails-on-base" if shows_behaviour else "needs-new-api"
