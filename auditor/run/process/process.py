"""One supervised command: its events as they come, its log, and a sure end."""

import contextlib
import select
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from auditor.run.process.events import AgentEvent, decode_event
from auditor.run.process.scratch import AGENT

POLL_SECONDS = 0.02
LOG_TAIL = 4000


class EventLog:
    def __init__(self, path: Path) -> None:
        self._path, self._read = path, 0

    def read_new(self) -> list[AgentEvent]:
        if self._path.stat().st_size == self._read:
            return []
        with self._path.open("rb") as file:
            file.seek(self._read)
            lines = file.readlines()
        events = []
        for line in lines:
            if line.endswith(b"\n"):
                self._read += len(line)
                with contextlib.suppress(msgspec.DecodeError):  # A test that was not reported has not passed.
                    events.append(decode_event(line))
        return events


class SupervisedProcess:
    def __init__(self, command: Sequence[str], cwd: Path, environment: Mapping[str, str], folder: Path) -> None:
        """`folder` is this process's own, for its log and its events."""
        self._log, self._events = folder / "log", EventLog(folder / "events")
        self._log.touch()
        (folder / "events").touch()
        with self._log.open("ab") as log:
            # In a session of its own, so that Ctrl-C reaches only the auditor, which then stops it in order.
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", str(AGENT / "supervisor.py"), str(self._log), *command],
                cwd=cwd,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )

    def watch(self) -> Iterator[list[AgentEvent]]:
        """Yield the new events, or none, every moment until the command has ended."""
        while not self.has_ended(POLL_SECONDS):
            yield self.new_events()
        yield self.new_events()

    def has_ended(self, within: float) -> bool:
        pipe = self._supervisor.stdout
        if pipe and not pipe.closed and _is_readable(pipe.fileno(), within):
            self.stop()
        return self._supervisor.returncode is not None

    def new_events(self) -> list[AgentEvent]:
        return self._events.read_new()

    def stop(self) -> int:
        """End it and all that it started, and return its exit status."""
        if self._supervisor.returncode is None:
            self._supervisor.communicate()
        return self._supervisor.returncode

    def log_tail(self) -> str:
        with self._log.open("rb") as file:
            file.seek(max(0, self._log.stat().st_size - LOG_TAIL))
            return file.read().decode(errors="replace").strip()


def _is_readable(descriptor: int, within: float) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(min(within * 1000, 2**31 - 1)))
