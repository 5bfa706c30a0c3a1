"""One pass of the probing agent over a tree, and what it saw of each property."""

import signal
import time
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from auditor.records.ledgers.ledger import Campaign, Ledger
from auditor.run.process import events
from auditor.run.process.agent_process import Launch
from auditor.run.process.overlay import OverlayTree
from auditor.run.process.progress import stage
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import Executed

REPEATS = 3
PATIENCE = 40  # time limits of silence, in case the code under test has switched off the agent's own alarm


class Request(Struct, frozen=True, kw_only=True):
    id: str
    check: str | None
    generate: str | None
    reset: str | None
    payloads: list[object]
    expected: list[str] = []  # in a trial, the answer to each: "admit" or "reject"
    seed: int
    budget: int
    repeats: int = REPEATS
    measure: bool = False  # count the failing samples, rather than stop at the first


def request_for(ledger: Ledger) -> Request:
    campaign = ledger.campaign or Campaign()
    return Request(
        id=ledger.property_id,
        check=ledger.check,
        generate=ledger.generate,
        reset=ledger.reset,
        payloads=[case.payload for case in ledger.cases],
        seed=campaign.seed,
        budget=campaign.budget,
    )


def launch_for(runner: Runner, overlay: OverlayTree, requests: Sequence[Request]) -> Launch:
    job = {"properties": msgspec.to_builtins(requests), "call_limit": runner.options.probe_timeout}
    return Launch(overlay=overlay, arguments=["probes"], job=job)


class Observation(Struct, kw_only=True):
    answers: list[events.Answers] = []  # to each payload, as far as it got
    leak: tuple[str, str] | None = None
    sampled: events.Sampled | None = None
    breakdown: str | None = None  # why it got no further
    complete: bool = False
    seconds: float = 0


class ProbePass:
    """Starts as soon as it is made."""

    def __init__(self, runner: Runner, overlay: OverlayTree, requests: Sequence[Request]) -> None:
        self._runner = runner
        self._seen = {request.id: Observation() for request in requests}
        self.trace = Executed()
        self._process = runner.start(launch_for(runner, overlay, requests))

    def observe(self, title: str) -> dict[str, Observation]:
        heard = time.monotonic()
        with stage(title) as advance:
            for news in self._process.watch():
                for event in news:
                    self._note(event)
                    heard = time.monotonic()
                advance(sum(seen.complete for seen in self._seen.values()), len(self._seen))
                if time.monotonic() - heard > PATIENCE * self._runner.options.probe_timeout:
                    self._process.stop()
        for seen in self._seen.values():
            if not seen.complete:
                seen.breakdown = f"the probes were stopped, with status {self._process.stop()}"
        return self._seen

    def _note(self, event: events.AgentEvent) -> None:
        match event:
            case events.Answered():
                self._seen[event.property].answers.append(event.answers)
            case events.Leak():
                self._seen[event.property].leak = event.states
            case events.Sampled():
                self._seen[event.property].sampled = event
            case events.Examined():
                self._seen[event.property].breakdown = event.error
                self._seen[event.property].seconds = event.seconds
                self._seen[event.property].complete = True
            case events.Ended() if not self._seen[event.property].complete:
                self._seen[event.property].breakdown = self._describe_end(event.status)
                self._seen[event.property].complete = True
            case events.Ran():
                self.trace.note(event)

    def _describe_end(self, status: int) -> str:
        if status == -signal.SIGALRM:
            return f"it timed out (--probe-timeout is {self._runner.options.probe_timeout:g} s)"
        return f"it ended the process, with {f'status {status}' if status >= 0 else f'signal {-status}'}"
