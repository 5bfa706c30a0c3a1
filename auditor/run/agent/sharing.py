"""Let tests run side by side: one that reaches for something which another could be using first takes a lock.

That is a file outside its own temporary folder, a fixed port, a connection or a child process. Python's audit events
tell of them, and also of the changed data files that a test opens.
"""

from __future__ import annotations

import contextlib
import os
import sys
from _thread import get_ident
from collections.abc import Iterator
from fcntl import LOCK_EX, LOCK_NB, LOCK_UN, flock
from os.path import abspath, lexists
from time import monotonic

from . import loading, tracing
from .channel import emit, job, order

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_STARTS = frozenset("os.fork os.forkpty os.posix_spawn os.system subprocess.Popen".split())
# Each event with the positions of the paths that it changes.
_CHANGES = {
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rmdir": (0,),
    "os.rename": (0, 1),
    "os.link": (1,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
_EVENTS = frozenset({"open", "exec", "socket.bind", "socket.connect", *_STARTS, *_CHANGES})
_TOOL_FILES = ("/__pycache__", "/.pytest_cache", "/pytest-cache-files-", "/.hypothesis", "/.coverage")
# These connect from C, which raises no event.
_DATABASE_DRIVERS = ("psycopg", "psycopg2", "MySQLdb", "mariadb", "pyodbc", "oracledb", "cx_Oracle", "pymssql")
_TREE, _SCRATCH = job["tree"] + "/", job["scratch"] + "/"


class _State:
    def __init__(self) -> None:
        self.lock: int | None = None  # set in a process that runs tests beside another
        self.is_held = False
        self.holders = 0  # shared fixtures that took the lock, and are still set up
        self.uses = 0
        self.waited = 0.0
        self.own_folder = os.environ.get("TMPDIR", "") + "/"
        self.is_connected = False  # on import, so every fork shares the connection
        self.busy: set[int] = set()  # the threads that are inside the hook


_state = _State()


def install() -> None:
    sys.addaudithook(_hear)


def _is_all_shared() -> bool:
    """Whether no two tests may run at once, whatever they are seen to do."""
    return _state.is_connected or any(name in sys.modules for name in _DATABASE_DRIVERS)


def open_lock() -> int:
    return os.open(f"{job['scratch']}/lock", os.O_RDONLY)


def take_turns(lock: int) -> None:
    """From now on this process runs tests beside others."""
    _state.lock, _state.is_held = lock, False


def stop_taking_turns() -> None:
    _unlock()
    _state.lock = None


def keep_temporary_files_in(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.environ["TMPDIR"] = folder
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = folder
    _state.own_folder = folder + "/"


def begin_test() -> None:
    if _is_all_shared():
        acquire()


def acquire() -> None:
    _state.uses += 1
    if _state.lock is None or _state.is_held:
        return
    try:
        flock(_state.lock, LOCK_EX | LOCK_NB)
    except BlockingIOError:
        began = monotonic()
        emit("waiting", id=tracing.actor())
        flock(_state.lock, LOCK_EX)
        emit("resumed", id=tracing.actor())
        _state.waited += monotonic() - began
    _state.is_held = True


def end_test() -> None:
    if not _state.holders and not _is_all_shared():
        _unlock()


def _unlock() -> None:
    if _state.lock is not None and _state.is_held:
        flock(_state.lock, LOCK_UN)
        _state.is_held = False


def uses() -> int:
    return _state.uses


def hold(count: int) -> None:
    _state.holders += count


def seconds_waited() -> float:
    return _state.waited


@contextlib.contextmanager
def unheard() -> Iterator[None]:
    """For the agent's own files and forks."""
    _state.busy.add(get_ident())
    try:
        yield
    finally:
        _state.busy.discard(get_ident())


def _hear(event: str, arguments: tuple[object, ...]) -> None:
    if event in _EVENTS and get_ident() not in _state.busy:
        # A test may have mocked what this uses, or removed the current folder.
        with contextlib.suppress(Exception), unheard():
            _consider(event, arguments)


def _consider(event: str, arguments: tuple[object, ...]) -> None:
    if event == "exec":
        loading.note_executed(*arguments)
    elif event == "open":
        _opened(*arguments)
    elif event in _STARTS:
        acquire()
    elif event in _CHANGES:
        is_relative_to_folder = any(isinstance(each, int) and each >= 0 for each in arguments[-1:])
        for position in () if is_relative_to_folder else _CHANGES[event]:
            _changing(event, _path_of(arguments[position]))
    else:
        _, address = arguments
        is_any_port = event == "socket.bind" and isinstance(address, tuple) and 0 in address[1:2]
        if not is_any_port:
            _connecting()


def _opened(file: object, mode: object, flags: object) -> None:
    path = _path_of(file)
    if path and isinstance(flags, int) and flags & _WRITING:
        _changing("open", path)
    elif path and not path.endswith(".py") and (found := loading.watched(path)):
        for statement in found["statements"]:
            tracing.at(statement["point"])
            tracing.at(statement["point"] + ".data")


def _changing(event: str, path: str | None) -> None:
    if path is None or _is_private(path):
        return
    if event == "sqlite3.connect":
        _connecting()
    acquire()
    changes_nothing = event == "os.mkdir" and lexists(path)
    if path.startswith(_SCRATCH) and (tracing.actor() or order()) and not changes_nothing:
        from . import journal  # which most processes never need

        journal.keep(path)


def _connecting() -> None:
    _state.is_connected |= tracing.actor() is None
    acquire()


def _is_private(path: str) -> bool:
    is_device = path.startswith("/dev/") and not path.startswith("/dev/shm/")
    if is_device or path.startswith(_state.own_folder) or any(name in path for name in _TOOL_FILES):
        return True
    return path.startswith(_SCRATCH) and not path.startswith((_TREE, f"{_SCRATCH}tmp/"))


def _path_of(file: object) -> str | None:
    if not isinstance(file, (str, bytes, os.PathLike)):
        return None
    text = os.fsdecode(file)
    if not text or ":memory:" in text or "mode=memory" in text:
        return None
    return abspath(text.removeprefix("file:").partition("?")[0] if text.startswith("file:") else text)
