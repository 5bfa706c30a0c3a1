"""Run trials: a few cases, with one break on or none, in a fork of a process that has done the slow work already."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from auditor.run.process import events
from auditor.run.process.agent_process import AgentProcess, Launch, ServerKind
from auditor.run.process.overlay import OverlayTree
from auditor.run.process.process import EventLog
from auditor.run.process.runner import STARTUP_SECONDS, Runner
from auditor.run.process.trial import Order, Trial

POLL_SECONDS = 0.001  # at first; a long wait is polled less often
MAX_POLL_SECONDS = 0.02


class ServerLost(Exception):
    """The process that was to serve trials ended, or never got as far."""


class TrialServer:
    """For the cases of one pytest session, or for the ledgers' checks. It starts a process only if it has none."""

    def __init__(self, runner: Runner, launch: Launch, plan: object, on_base: OverlayTree | None) -> None:
        self._runner, self._launch, self._plan, self._on_base = runner, launch, plan, on_base
        self._process: AgentProcess | None = None
        self._is_warm: bool | None = None  # None until the process is ready
        self.on_import: set[str] = set()  # the points that ran outside any test
        self.places: dict[str, int] = {}
        self.start_up = 0.0  # how much longer a case has been seen to take when it is the first to run

    def adopt(self, process: AgentProcess, is_warm: bool) -> None:
        self._process, self._is_warm = process, is_warm

    def place_of(self, case: str) -> int:
        """Its position in the order in which pytest collected."""
        return self.places.get(case, 0)

    def neighbours_before(self, case: str) -> tuple[str, ...]:
        in_file = case.partition("::")[0] + "::"
        return tuple(other for other in itertools.islice(self.places, self.place_of(case)) if other.startswith(in_file))

    def for_base(self, files: Collection[str]) -> "TrialServer | None":
        """A server for the same tests, in these files, on the base's code."""
        if self._on_base is None:
            return None
        launch = replace(self._launch, overlay=self._on_base, job={**self._launch.job, "files": sorted(files)})
        server = TrialServer(self._runner, launch, self._plan, None)
        server.places = self.places
        return server

    async def start(self) -> None:
        if self._process is None:
            job = {**self._launch.job, "serves": True, "idle": True, "serial": True}
            self._process = self._runner.start(replace(self._launch, job=job))
            self._process.plan.write(self._plan)
        began = heard = time.monotonic()
        while self._is_warm is None:
            if self._hear(self._process.new_events()):
                heard = time.monotonic()
            elif self._process.has_ended(0) or time.monotonic() - heard > max(self._runner.timeout, STARTUP_SECONDS):
                self._process.stop()
                raise ServerLost
            await _pause(began)
        self._process.is_paused = True

    def _hear(self, news: Sequence[events.AgentEvent]) -> bool:
        for event in news:
            if isinstance(event, events.Serving):
                self._is_warm = event.is_warm
            elif isinstance(event, events.Ran) and event.actor is None:
                self.on_import.update(event.points)
        return bool(news) or self._is_warm is not None

    async def run(self, order: Order) -> Trial:
        await self.start()
        assert self._process
        order = replace(order, fresh=order.fresh or not self._is_warm)
        kind: ServerKind = "fresh" if order.fresh else "warm"
        folder = self._write(order)
        self._process.order(kind, folder)
        try:
            return await self._follow(self._process, Trial(order), folder)
        except asyncio.CancelledError:
            with contextlib.suppress(OSError):
                (folder / "stop").touch()
            raise

    def _write(self, order: Order) -> Path:
        folder = self._runner.job_folder()
        fields = msgspec.structs.asdict(replace(order, data=b"")) | {"folder": str(folder)}
        (folder / "order").write_bytes(msgspec.json.encode(fields))
        if order.replaces:
            (folder / "data").write_bytes(order.data)
        (folder / "events").touch()
        return folder

    async def _follow(self, process: AgentProcess, trial: Trial, folder: Path) -> Trial:
        log, began = EventLog(folder / "events"), time.monotonic()
        while not trial.is_over:
            await _pause(began)
            news = log.read_new()
            for event in news:
                trial.note(event)
                if isinstance(event, events.Switched):
                    self._runner.note(self._launch.overlay.side, event)
            if not news and process.has_ended(0):
                raise ServerLost
            if time.monotonic() > trial.deadline and not trial.was_killed:
                trial.was_killed = True
                (folder / "kill").touch()
        return trial


async def _pause(began: float) -> None:
    await asyncio.sleep(min(POLL_SECONDS + (time.monotonic() - began) / 20, MAX_POLL_SECONDS))
