"""One supervised command: its events as they come, its log, and a sure end."""

import contextlib
import fcntl
from collections.abc import Iterator
from pathlib import Path

import msgspec

from auditor.run.process.events import AgentEvent, decode_event
from auditor.run.process.launcher import Launcher, Request, tail_of

POLL_SECONDS = 0.005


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


class LateFile:
    """A file that the agent waits on until it has been written."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        fcntl.flock(self._file, fcntl.LOCK_EX)

    def write(self, content: object) -> None:
        if not self._file.closed:
            self._file.write(msgspec.json.encode(content))
            self._file.flush()
            fcntl.flock(self._file, fcntl.LOCK_UN)  # A fork of the auditor may have the file open too.
            self._file.close()

    def close(self) -> None:
        self._file.close()


class SupervisedProcess:
    def __init__(self, launcher: Launcher, request: Request, folder: Path) -> None:
        """`folder` is this process's own, for its log and its events."""
        self._launcher, self._folder = launcher, folder
        for name in ("log", "events"):
            (self._folder / name).touch()
        self._events, self._stop = EventLog(self._folder / "events"), LateFile(self._folder / "stop")
        launcher.start(request, folder)

    def watch(self) -> Iterator[list[AgentEvent]]:
        """Yield the new events, or none, every moment until the command has ended."""
        while not self.has_ended(POLL_SECONDS):
            yield self.new_events()
        yield self.new_events()

    def has_ended(self, within: float) -> bool:
        return self._launcher.status_of(self._folder, within) is not None

    def new_events(self) -> list[AgentEvent]:
        return self._events.read_new()

    def stop(self) -> int:
        """End it and all that it started, and return its exit status."""
        self._stop.write(None)
        while (status := self._launcher.status_of(self._folder, within=1)) is None:
            pass
        return status

    def log_tail(self) -> str:
        return tail_of(self._folder / "log")
