"""Watch over one process of a run, and leave none of its children behind.

The auditor holds a lock on the file `stop`. When it lets go, on purpose or by being killed, the process is ended.
"""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from fcntl import LOCK_SH, flock

PR_SET_CHILD_SUBREAPER = 36


def fork_supervised(folder: str) -> None:
    """Returns in the child, which writes to the folder's log. This process ends as it does, with the same status."""
    log = os.open(f"{folder}/log", os.O_WRONLY | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)
    _adopt_orphans()
    child = os.fork()
    if not child:
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts with it ignored.
        return
    threading.Thread(target=_end_when_told, args=(child, f"{folder}/stop"), daemon=True).start()
    while (ended := os.wait())[0] != child:  # An adopted process must not linger as a zombie.
        pass
    _kill(-child)
    _end_adopted()
    code = os.waitstatus_to_exitcode(ended[1])
    os._exit(code if code >= 0 else 128 - code)


def _adopt_orphans() -> None:
    """Daemons that leave the process group then become this process's children."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):  # Python can be built without it.
            import ctypes

            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _end_when_told(child: int, stop: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        flock(os.open(stop, os.O_RDONLY), LOCK_SH)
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
