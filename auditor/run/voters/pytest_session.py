"""One pytest process of a pass: follow its events, hold it to its time limits, and account for how it ended."""

import math
import re
import time
from collections.abc import Callable

from auditor.run.process import events
from auditor.run.process.agent_process import Launch
from auditor.run.process.events import Finished
from auditor.run.process.runner import EXIT_SECONDS, STARTUP_SECONDS, Runner
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import PassOutcomes, worst


class PytestSession:
    def __init__(self, runner: Runner, launch: Launch) -> None:
        self._runner, self._root = runner, launch.root
        self._tree = runner.tree(launch.overlay)
        self.process = runner.start(launch)
        self._running: dict[str, float] = {}  # each case, with when its time began to count
        self._selected: list[str] | None = None
        self._serving: events.Serving | None = None
        self._is_done = False
        self.overdue_case: str | None = None

    def run(self, plan: object, outcomes: PassOutcomes, on_news: Callable[[list[events.AgentEvent]], None]) -> bool:
        """Returns whether a test ended the session early, so that another could run the rest."""
        self.process.plan.write(plan)
        before, heard = len(outcomes.cases), time.monotonic()
        overdue = False
        for news in self.process.watch():
            for event in news:
                self._note(event, outcomes)
            if news:
                on_news(news)
                heard = time.monotonic()
            if self.process.is_paused:
                break
            if time.monotonic() - min(self._running.values(), default=heard) > self._seconds_allowed():
                overdue = not self._is_done
                self.process.stop()
        if self._running or not self.process.is_paused:
            self._account_for_the_end(outcomes, overdue)
        return len(outcomes.cases) > before and any(case not in outcomes.cases for case in self._selected or ())

    def hand_over(self, server: TrialServer) -> None:
        if self.process.is_paused and self._serving:
            server.adopt(self.process, self._serving.is_warm)

    def _seconds_allowed(self) -> float:
        if self._is_done:
            return EXIT_SECONDS
        return self._runner.timeout if self._running else max(self._runner.timeout, STARTUP_SECONDS)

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
            case events.Waiting(id=str(case)) if case in self._running:
                self._running[case] = math.inf
            case events.Resumed(id=str(case)) if case in self._running:
                self._running[case] = time.monotonic()
            case events.Selected():
                self._selected = event.cases
                outcomes.selected |= dict.fromkeys(event.cases)
            case events.Ran():
                outcomes.trace.note(event)
            case events.Split():
                outcomes.was_split = True
            case events.Serving():
                self._serving = event
            case events.Paused():
                self.process.is_paused = True
            case events.Done():
                self._is_done = True

    def _account_for_the_end(self, outcomes: PassOutcomes, overdue: bool) -> None:
        self.process.is_paused = False
        status = self.process.stop()
        log = self.process.log_tail().replace(f"{self._tree}/", "")
        if not overdue:
            for case in self._running:
                outcomes.cases[case] = Finished(case, "crashed", output=f"pytest ended with status {status}.\n{log}")
        elif self._running:  # The others, on other lanes or xdist's other workers, did nothing wrong.
            case = self.overdue_case = min(self._running, key=self._running.__getitem__)
            outcomes.cases[case] = Finished(case, "timed out", output=f"It ran for over {self._runner.timeout:g} s.")
        if self._selected is None:
            how = "stopped answering" if overdue else f"ended with status {status}"
            output = f"pytest {how} before it had collected the tests.\n{log}"
            outcome, cause = "timed out" if overdue else "errored", re.findall(r"^E   (.*)", log, re.MULTILINE)
            outcomes.uncollected[self._root] = Finished(self._root, outcome, output=output, cause="".join(cause[-1:]))
