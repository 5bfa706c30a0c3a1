"""The one Python that the auditor starts itself. It starts every other process of the run, and says when each ends."""

import json
import os
import select
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from auditor.errors import AuditError

NAME_BYTES = 16  # A write of this size is atomic.
LOG_TAIL = 4000
LOST = -1  # the status of a process whose launcher has gone


class Request(Struct, frozen=True, kw_only=True):
    command: list[str]
    cwd: str
    environment: dict[str, str]
    module_folders: list[str] | None = None  # where the project's modules are, if the command is the agent's pytest


class Launcher:
    def __init__(self, agent: Sequence[str], environment: Mapping[str, str], folder: Path) -> None:
        """`folder` holds the folders of the processes."""
        self._log = folder / "log"
        self._socket, far_end = socket.socketpair()
        with far_end, self._log.open("ab") as log:
            # In a session of its own, so that Ctrl-C reaches only the auditor, which then stops everything in order.
            self._process = subprocess.Popen(
                [*agent, "launch", str(far_end.fileno())],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )
        self._statuses: dict[str, int] = {}
        self._unread = b""
        self._has_gone = False

    def start(self, request: Request, folder: Path) -> None:
        # msgspec would refuse a variable or a path that is not UTF-8.
        (folder / "request").write_text(json.dumps(msgspec.structs.asdict(request)))
        try:
            self._socket.sendall(name_of(folder))
        except ConnectionError:
            self._has_gone = True
        self.confirm_alive()

    def confirm_alive(self) -> None:
        if self._has_gone:
            raise AuditError(
                f"The Python that starts the project's tests has ended.\n{tail_of(self._log)}".strip(),
                "Check the environment that `--python` names, and that no test ends processes other than its own.",
            )

    def status_of(self, folder: Path, within: float) -> int | None:
        """None if the process that has this folder is still running after so many seconds."""
        deadline = time.monotonic() + within
        while folder.name not in self._statuses and not self._has_gone:
            if not self._listen(max(0, deadline - time.monotonic())):
                return None
        return self._statuses.get(folder.name, LOST)

    def _listen(self, within: float) -> bool:
        """Returns whether there was news."""
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        if not poller.poll(min(within * 1000, 2**31 - 1)):
            return False
        try:
            received = self._socket.recv(1 << 16)
        except ConnectionError:
            received = b""
        self._has_gone = not received
        *lines, self._unread = (self._unread + received).split(b"\n")
        self._statuses |= {name.decode(): int(status) for name, status in map(bytes.split, lines)}
        return True

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._socket.close()


def name_of(folder: Path) -> bytes:
    """As the agent reads it from a pipe."""
    return folder.name.ljust(NAME_BYTES).encode()


def tail_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - LOG_TAIL))
        return file.read().decode(errors="replace").strip()
