"""One trial: what was ordered, and what came of it."""

import signal
import time
from typing import Literal

from msgspec import Struct

from auditor.run.process import events
from auditor.run.process.runner import STARTUP_SECONDS

WALL_ALLOWANCE = 5  # A case that sleeps or waits may take this many times its limit of processor time.

# "objected" is a failed check, or a hang. "crashed" is any other exception, or the end of the process.
CaseOutcome = Literal["passed", "objected", "crashed", "skipped"]


class Order(Struct, frozen=True, kw_only=True):
    point: str = ""  # the break; empty for none
    cases: tuple[str, ...]
    cpu_seconds: tuple[float, ...]  # the limit for each
    judged_from: int = 0  # earlier cases only prepare the ground
    stops_at: Literal["failure", "check", "end"] = "failure"
    replaces: str | None = None  # a data file
    data: bytes = b""  # its broken text
    fresh: bool = False  # import the project afresh, with the break already on


class CaseResult(Struct, frozen=True, kw_only=True):
    position: int  # in the order's cases
    outcome: CaseOutcome
    broken: bool  # the break had taken effect by its end
    seconds: float = 0
    cause: str = ""
    points: events.Points = {}


class Trial:
    """What one trial's events add up to."""

    def __init__(self, order: Order) -> None:
        self.results: list[CaseResult] = []
        self.shape: str | None = None  # set once the break has taken effect; for a value, how it was altered
        self.is_over = False
        self.deadline = float("inf")
        self._order = order
        self._position: int | None = None  # of the case that is running
        self._points: events.Points = {}
        self._is_collected = not order.fresh
        self._import_failed = False
        self.was_killed = False

    def note(self, event: events.AgentEvent) -> None:
        match event:
            case events.Broke() if self.shape is None:
                self.shape = event.shape
            case events.Placed():
                self._position, self._points, self._is_collected = event.position, {}, True
            case events.Ran() if event.actor is not None:
                self._points |= event.points
            case events.Selected():
                self._is_collected = True
            case events.Uncollected():
                self._import_failed |= event.outcome == "errored"
            case events.Finished():
                self._finish(_outcome_of(event), event.seconds, event.cause)
            case events.Exited():
                self._end(event.status)
        if isinstance(event, events.Waiting):
            self.deadline = float("inf")
        elif isinstance(event, events.Alive | events.Placed | events.Resumed | events.Finished):
            self.deadline = time.monotonic() + self._seconds_allowed()

    def _seconds_allowed(self) -> float:
        if self._position is None:
            return STARTUP_SECONDS
        return WALL_ALLOWANCE * self._order.cpu_seconds[self._position]

    def _finish(self, outcome: CaseOutcome, seconds: float = 0, cause: str = "") -> None:
        if self._position is not None:
            broken = self.shape is not None
            self.results.append(
                CaseResult(
                    position=self._position,
                    outcome=outcome,
                    broken=broken,
                    seconds=seconds,
                    cause=cause,
                    points=self._points,
                )
            )
        self._position = None

    def _end(self, status: int) -> None:
        self.is_over = True
        if not self.results and (self._import_failed or not self._is_collected):
            self._position = self._order.judged_from
        self._finish("objected" if self.was_killed or status == -signal.SIGPROF else "crashed")


def _outcome_of(event: events.Finished) -> CaseOutcome:
    if event.outcome not in ("failed", "errored"):
        return "passed" if event.outcome == "passed" else "skipped"
    return "objected" if event.by_check or event.cause.startswith("MemoryError") else "crashed"
