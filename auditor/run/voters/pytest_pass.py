"""One pass of pytest over a tree. It collects at once, and runs only when it is told what to run.

So several passes can start up side by side, while no two ever run tests at the same time.
"""

import fcntl
import re
import time
from collections.abc import Callable, Collection, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from auditor.records.ledgers.ledger import Campaign
from auditor.run.process import events
from auditor.run.process.events import Finished
from auditor.run.process.overlay import OverlayTree
from auditor.run.process.progress import stage
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import PassOutcomes, worst

MAX_RESTARTS = 10
STARTUP_SECONDS = 30  # the least that collecting a file may take, however short the limit on a test
EXIT_SECONDS = 5  # for a process whose threads keep it alive after its last test


class Plan(Struct, frozen=True, kw_only=True):
    only: list[str] | None = None  # cases, tests or files; None is everything
    leave_out: list[str] = []
    first: list[str] = []  # files
    campaigns: dict[str, Campaign] = {}  # by test or file


class PytestPass:
    def __init__(
        self, runner: Runner, overlay: OverlayTree, files: Collection[str] | None, serial: bool = True
    ) -> None:
        """`files` spares it collecting the others. Each sub-project gets a pytest of its own."""
        self._runner, self._overlay = runner, overlay
        layout = overlay.tests.layout
        by_root: dict[str, list[str]] = {}
        for path in overlay.tests.test_files if files is None else sorted(files):
            by_root.setdefault(layout.search_for(path).settings.root, []).append(path)
        docstrings = _docstrings(overlay)
        self._jobs = {
            root: {
                "files": None if files is None else paths,
                "other_roots": [other for other in layout.searches if len(other) > len(root)],
                "docstrings": docstrings,
                "hidden_variables": runner.hidden_variables,
                "serial": serial,
            }
            for root, paths in (by_root or {"": []}).items()
        }
        first = next(iter(self._jobs))
        self._waiting = {first: _Pytest(runner, overlay, first, self._jobs[first])}

    def run(
        self,
        plan: Plan,
        title: str,
        on_skip: Callable[[], object] = lambda: None,
        gives_up_at: Callable[[str], bool] = lambda case: False,
    ) -> PassOutcomes:
        """`on_skip` hears when a test is skipped or xfails. `gives_up_at` is asked about each that runs out of time."""
        outcomes = PassOutcomes()
        with stage(title) as advance:

            def on_news(news: list[events.AgentEvent]) -> None:
                advance(len(outcomes.cases), len(outcomes.selected))
                if any(isinstance(event, Finished) and event.outcome in ("skipped", "xfailed") for event in news):
                    on_skip()

            for root, job in self._jobs.items():
                pytest = self._waiting.pop(root, None) or _Pytest(self._runner, self._overlay, root, job)
                restarts = 0
                while pytest.run(replace(plan, leave_out=[*plan.leave_out, *outcomes.cases]), outcomes, on_news):
                    restarts += 1
                    if restarts > MAX_RESTARTS or (pytest.overdue_case and gives_up_at(pytest.overdue_case)):
                        outcomes.cut_short = True
                        break
                    pytest = _Pytest(self._runner, self._overlay, root, job)
        return outcomes


def _docstrings(overlay: OverlayTree) -> dict[str, dict[str, str]]:
    """The doctests of files whose code comes from the other revision."""
    suite = overlay.tests
    found: dict[str, dict[str, str]] = {}
    for path in suite.test_files:
        if overlay.files.get(path) is not suite.tree and suite.layout.search_for(path).holds_doctests(path):
            for test in suite.tests_in(path):
                if test.doctest:
                    found.setdefault(path, {})[test.function.qualname if test.function else ""] = test.doctest
    return found


class _Pytest:
    def __init__(self, runner: Runner, overlay: OverlayTree, root: str, job: Mapping[str, object]) -> None:
        self._runner, self._root = runner, root
        self._tree, folder = runner.tree(overlay), runner.job_folder()
        self._plan = runner.resources.enter_context((folder / "plan").open("wb"))
        fcntl.flock(self._plan, fcntl.LOCK_EX)
        place = self._tree / root
        arguments = ["pytest", f"--rootdir={place}", "--color=no", *runner.options.pytest_args]
        self._process = runner.start(self._tree, root, arguments, {**job, "plan": self._plan.name}, folder)
        self._running: dict[str, float] = {}
        self._selected: list[str] | None = None
        self._is_done = False
        self.overdue_case: str | None = None

    def run(self, plan: Plan, outcomes: PassOutcomes, on_news: Callable[[list[events.AgentEvent]], None]) -> bool:
        """Returns whether a test ended the session early, so that another could run the rest."""
        self._plan.write(msgspec.json.encode(plan))
        self._plan.flush()
        fcntl.flock(self._plan, fcntl.LOCK_UN)
        before, heard, limit = len(outcomes.cases), time.monotonic(), self._runner.timeout
        overdue = False
        for news in self._process.watch():
            for event in news:
                self._note(event, outcomes)
            if news:
                on_news(news)
                heard = time.monotonic()
            waited = time.monotonic() - min(self._running.values(), default=heard)
            if waited > (EXIT_SECONDS if self._is_done else limit if self._running else max(limit, STARTUP_SECONDS)):
                overdue = not self._is_done
                self._process.stop()
        self._account_for_the_end(outcomes, overdue)
        return len(outcomes.cases) > before and any(case not in outcomes.cases for case in self._selected or ())

    def _note(self, event: events.AgentEvent, outcomes: PassOutcomes) -> None:
        match event:
            case events.Uncollected():
                outcomes.uncollected[self._root if event.id == "." else event.id] = event
            case events.Finished():
                self._running.pop(event.id, None)
                earlier = outcomes.cases.get(event.id)
                outcomes.cases[event.id] = worst([earlier, event]) if earlier else event
            case events.Started():
                self._running[event.id] = time.monotonic()
            case events.Selected():
                self._selected = event.cases
                outcomes.selected |= dict.fromkeys(event.cases)
            case events.Ran() | events.Unmeasured():
                outcomes.trace.note(event)
            case events.Imported():
                self._runner.note_imports(event)
            case events.Done():
                self._is_done = True

    def _account_for_the_end(self, outcomes: PassOutcomes, overdue: bool) -> None:
        status = self._process.stop()
        log = self._process.log_tail().replace(f"{self._tree}/", "")
        for place, case in enumerate(self._running):
            if not overdue:
                outcomes.cases[case] = Finished(case, "crashed", output=f"pytest ended with status {status}.\n{log}")
            elif place == 0:  # The others, on xdist's other workers, did nothing wrong.
                output = f"It ran for over {self._runner.timeout:g} s."
                outcomes.cases[case] = Finished(case, "timed out", output=output)
                self.overdue_case = case
        if self._selected is None:
            how = "stopped answering" if overdue else f"ended with status {status}"
            output = f"pytest {how} before it had collected the tests.\n{log}"
            outcome, cause = "timed out" if overdue else "errored", re.findall(r"^E   (.*)", log, re.MULTILINE)
            outcomes.uncollected[self._root] = Finished(self._root, outcome, output=output, cause="".join(cause[-1:]))
