"""Run a command, and leave none of its processes behind: `python supervisor.py LOG COMMAND...`.

The auditor holds this script's standard input. When that closes, because the auditor said stop or because it
was killed, the command is ended. Standard output closes when everything has gone.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import sys
import threading

PR_SET_CHILD_SUBREAPER = 36


def main(log: str, *command: str) -> int:
    if sys.platform == "linux":  # Daemons that leave the process group then become this process's children.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_APPEND, 0),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    defaults = (signal.SIGINT, signal.SIGPIPE)
    child = os.posix_spawn(command[0], command, os.environ, file_actions=streams, setpgroup=0, setsigdef=defaults)
    threading.Thread(target=_end_when_abandoned, args=(child,), daemon=True).start()
    while (ended := os.wait())[0] != child:  # An adopted process must not linger as a zombie.
        pass
    _kill(-child)
    _end_adopted()
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _end_when_abandoned(child: int) -> None:
    os.read(0, 1)
    _kill(-child)
    _kill(child)


def _kill(target: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(target, signal.SIGKILL)


def _end_adopted() -> None:
    with contextlib.suppress(ChildProcessError):  # raised once there are none
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for name in filter(str.isdigit, os.listdir("/proc")):
                    if _parent_of(name) == os.getpid():
                        _kill(int(name))
                os.wait()


def _parent_of(process: str) -> int | None:
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    except OSError:
        return None


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
