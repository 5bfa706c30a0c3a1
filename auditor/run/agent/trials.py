"""Serve trials: each is a fork of this process as it is now, with one break on.

A keeper takes an order from a pipe, forks the worker that carries it out, and clears up after it.
"""

from __future__ import annotations

import contextlib
import gc
import os
import resource
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from fcntl import LOCK_EX, LOCK_UN, flock

from . import channel, journal, sharing, tracing
from .channel import Order, emit, job
from .launcher import NAME_BYTES
from .waiting import readable

POLL_SECONDS = 0.002
GRACE_SECONDS = 2  # for a trial that is no longer wanted to tear down its fixtures
MAX_GROWTH = 2 << 30  # bytes of memory, and of any one file


def fork() -> int:
    """A fork that the child's code can't tell from its parent: `random` would reseed itself."""
    random = sys.modules.get("random")
    seeded = random and random.getstate()
    with sharing.unheard():
        child = os.fork()
    if random and not child:
        random.setstate(seeded)
    return child


def detach() -> bool:
    """Returns True in a fork that is no child of this process, whose tests may wait for all their children."""
    sys.stdout.flush()
    sys.stderr.flush()
    if child := fork():
        os.waitpid(child, 0)
        return False
    with contextlib.suppress(OSError):
        if not fork():
            return True
    os._exit(0)


def serve(pipe_name: str) -> Order | None:
    """Returns None at once, and then returns again in each worker, with its order. It replaces any earlier server."""
    pipe = f"{job['folder']}/{pipe_name}"
    claim = _claim(pipe)
    if not detach():
        os.close(claim)
        return None
    try:
        return _serve(os.open(pipe, os.O_RDWR), claim)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _claim(pipe: str) -> int:
    """Returns a file that is deleted when a later server claims the same pipe."""
    with sharing.unheard():
        with contextlib.suppress(FileNotFoundError):
            os.remove(f"{pipe}.claim")
        return os.open(f"{pipe}.claim", os.O_CREAT)


def _serve(orders: int, claim: int) -> Order:
    gc.freeze()  # A collection writes to every object, which would give each worker its own copy of the heap.
    readable(orders)
    if not os.fstat(claim).st_nlink:
        os._exit(0)
    for _ in range(job["jobs"] - 1):
        if not fork():
            break
    while True:
        folder = f"{job['scratch']}/{os.read(orders, NAME_BYTES).decode().strip()}"
        with sharing.unheard():
            channel.connect(folder)
            lock = sharing.open_lock()
            _restore_tree(lock)
        worker = fork()
        if not worker:
            return _begin_work(lock)
        with sharing.unheard():
            status = _wait_for(worker, folder)
            _restore_tree(lock)
        os.close(lock)
        emit("exited", status=status)
        with sharing.unheard():
            shutil.rmtree(f"{folder}/tmp", ignore_errors=True)


def _restore_tree(lock: int) -> None:
    """The worker's lock is the keeper's too, since they share the open file."""
    if journal.has_entries():
        flock(lock, LOCK_EX)
        journal.restore()
    flock(lock, LOCK_UN)


def _wait_for(worker: int, folder: str) -> int:
    deadline = None
    while not (ended := os.waitpid(worker, os.WNOHANG))[0]:
        if deadline is None and os.path.exists(f"{folder}/stop"):
            deadline = time.monotonic() + GRACE_SECONDS
        if os.path.exists(f"{folder}/kill") or (deadline and time.monotonic() > deadline):
            os.kill(worker, signal.SIGKILL)
        time.sleep(POLL_SECONDS)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(worker, signal.SIGKILL)
    _, status = ended
    return os.waitstatus_to_exitcode(status)


def _begin_work(lock: int) -> Order:
    order = channel.order()
    assert order
    os.setpgid(0, 0)
    _limit_growth()
    emit("alive")
    with sharing.unheard():
        sharing.take_turns(lock)
        sharing.keep_temporary_files_in(f"{order['folder']}/tmp")
        if order["replaces"] and not os.path.exists(f"{order['folder']}/stop"):
            _replace(f"{job['tree']}/{order['replaces']}", f"{order['folder']}/data")
    tracing.switch_on()
    tracing.act(None)
    return order


@contextlib.contextmanager
def then_exit() -> Iterator[None]:
    """For a worker that must not go on with what its server was doing."""
    try:
        yield
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _replace(path: str, broken: str) -> None:
    sharing.acquire()
    journal.keep(path)
    os.replace(broken, path)


def _limit_growth() -> None:
    limits = {resource.RLIMIT_FSIZE: MAX_GROWTH, resource.RLIMIT_CORE: 0}
    with contextlib.suppress(OSError), open("/proc/self/statm", encoding="ascii") as sizes:
        *_, data_pages, _ = sizes.read().split()
        share = os.sysconf("SC_PHYS_PAGES") * resource.getpagesize() // (2 * job["jobs"])
        limits[resource.RLIMIT_DATA] = int(data_pages) * resource.getpagesize() + min(MAX_GROWTH, share)
    for kind, limit in limits.items():
        soft, hard = resource.getrlimit(kind)
        if soft == resource.RLIM_INFINITY or limit < soft:
            resource.setrlimit(kind, (limit, hard))


def begin_case(order: Order, position: int) -> bool:
    """Set the case's limit, unless the trial is no longer wanted. SIGPROF ends the process, even inside C code."""
    emit("placed", position=position)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, order["cpu_seconds"][position])
    # The turn is kept until the tree has been put back, and while earlier cases prepare the ground for one.
    if not order["judged_from"] and not journal.has_entries():
        sharing.end_test()
    sharing.begin_test()
    return not os.path.exists(f"{order['folder']}/stop")


def is_decided(order: Order, position: int, failed: bool, by_check: bool) -> bool:
    if not failed or position < order["judged_from"]:
        return False
    return order["stops_at"] == "failure" or (order["stops_at"] == "check" and by_check)
