"""One pytest process of a pass: follow its events, hold it to its time limits, and account for how it ended."""

import math
import re
import time
from collections.abc import Callable

from auditor.run.process import events
from auditor.run.process.agent_process import Launch
from auditor.run.process.events import Finished
from auditor.run.process.process import POLL_SECONDS
from auditor.run.process.runner import EXIT_SECONDS, STARTUP_SECONDS, Runner
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import PassOutcomes, worst

OnNews = Callable[[PassOutcomes], None]  # It hears of a pass under way, whichever pass is being waited for.


class PytestSession:
    def __init__(self, runner: Runner, launch: Launch, outcomes: PassOutcomes, on_news: OnNews) -> None:
        self._runner, self._root, self._outcomes, self._on_news = runner, launch.root, outcomes, on_news
        self._tree = runner.tree(launch.overlay)
        self.process = runner.start(launch)
        self._running: dict[str, float] = {}  # each case, with when its time began to count
        self._heard = math.inf  # when it last gave news; infinite while it waits its turn
        self._selected: list[str] | None = None
        self._serving: events.Serving | None = None
        self._has_begun = self._is_done = self._is_overdue = False
        self.overdue_case: str | None = None

    def begin(self, plan: object) -> None:
        if not self._has_begun:
            self._has_begun, self._heard = True, time.monotonic()
            self.process.plan.write(plan)
            self._runner.watchers.append(self._watch)

    def wait(self, on_progress: Callable[[], None]) -> bool:
        """Returns whether a test ended the session early, so that another could run the rest."""
        while self._watch in self._runner.watchers:
            self.process.has_ended(POLL_SECONDS)
            # A test that hangs in another session may hold the lock that this one needs.
            for watch in list(self._runner.watchers):
                watch()
            on_progress()
        if self._running or not self.process.is_paused:
            self._account_for_the_end()
        on_progress()
        was_run = [case in self._outcomes.cases for case in self._selected or ()]
        return any(was_run) and not all(was_run)

    def _watch(self) -> None:
        has_ended = self.process.has_ended(0)
        for event in self.process.new_events():
            self._heard = time.monotonic()
            self._note(event)
        if has_ended or self.process.is_paused:
            self._runner.watchers.remove(self._watch)
        elif time.monotonic() - min(self._running.values(), default=self._heard) > self._seconds_allowed():
            self._is_overdue = not self._is_done
            self.process.stop()
        self._on_news(self._outcomes)

    def hand_over(self, server: TrialServer) -> None:
        if self.process.is_paused and self._serving:
            server.adopt(self.process, self._serving.is_warm)

    def _seconds_allowed(self) -> float:
        if self._is_done:
            return EXIT_SECONDS
        return self._runner.timeout if self._running else max(self._runner.timeout, STARTUP_SECONDS)

    def _note(self, event: events.AgentEvent) -> None:
        outcomes = self._outcomes
        match event:
            case events.Uncollected():
                outcomes.uncollected[self._root if event.id == "." else event.id] = event
            case events.Finished():
                self._running.pop(event.id, None)
                earlier = outcomes.cases.get(event.id)
                outcomes.cases[event.id] = worst([earlier, event]) if earlier else event
                outcomes.has_skips |= event.outcome in ("skipped", "xfailed")
            case events.Started():
                self._running[event.id] = time.monotonic()
            case events.Waiting(id=str(case)) if case in self._running:
                self._running[case] = math.inf
            case events.Waiting():
                self._heard = math.inf
            case events.Resumed(id=str(case)) if case in self._running:
                self._running[case] = time.monotonic()
            case events.Selected():
                self._selected = event.cases
                outcomes.selected |= dict.fromkeys(event.cases)
            case events.Oversized():
                outcomes.oversized.add(event.id)
            case events.Ran():
                outcomes.trace.note(event)
            case events.Serving():
                self._serving = event
            case events.Paused():
                self.process.is_paused = True
            case events.Done():
                self._is_done = True

    def _account_for_the_end(self) -> None:
        outcomes, overdue = self._outcomes, self._is_overdue
        self.process.is_paused = False
        status = self.process.stop()
        log = self.process.log_tail().replace(f"{self._tree}/", "")
        if not overdue:
            for case in self._running:
                outcomes.cases[case] = Finished(case, "crashed", output=f"pytest ended with status {status}.\n{log}")
        elif self._running:  # The others, on xdist's other workers, did nothing wrong.
            case = self.overdue_case = min(self._running, key=self._running.__getitem__)
            outcomes.cases[case] = Finished(case, "timed out", output=f"It ran for over {self._runner.timeout:g} s.")
        if self._selected is None:
            how = "stopped answering" if overdue else f"ended with status {status}"
            output = f"pytest {how} before it had collected the tests.\n{log}"
            outcome, cause = "timed out" if overdue else "errored", re.findall(r"^E   (.*)", log, re.MULTILINE)
            outcomes.uncollected[self._root] = Finished(self._root, outcome, output=output, cause="".join(cause[-1:]))
