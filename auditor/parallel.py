"""Work in forked processes: one job beside this process, or a map in which pairs start at both ends of a list."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, BinaryIO, TypeVar

if sys.platform == "linux":  # Nowhere else is a process forked.
    import fcntl

_PIPE_BYTES = 1 << 20

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_cores() -> int:
    """How many processes are worth running at once."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


@contextlib.contextmanager
def alongside(*jobs: Callable[[], Result]) -> Iterator[Iterator[Result]]:
    """Do some jobs in turn on a spare core, and wait for them after the block, which is given their results.

    The results end early if there is no spare core, or at a job that fails. So nothing may rest on them.
    """
    receiver, sender = os.pipe()
    child = None
    with contextlib.suppress(OSError):
        child = os.fork() if count_cores() > 1 else None
    if child == 0:
        try:
            os.close(receiver)  # so that the pipe breaks once the block is over
            _do_in_turn(jobs, sender)
        finally:
            os._exit(0)
    os.close(sender)
    try:
        with open(receiver, "rb") as pipe:
            yield _unpickled(pipe)
    finally:
        if child:
            os.waitpid(child, 0)


def _do_in_turn(jobs: Sequence[Callable[[], object]], sender: int) -> None:
    with open(sender, "wb") as pipe:
        for job in jobs:
            pickle.dump(job(), pipe)
            pipe.flush()


def _unpickled(pipe: BinaryIO) -> Iterator[Any]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


@contextlib.contextmanager
def map_from_both_ends(
    items: Sequence[Item], worker: Callable[[Iterator[Item]], Iterator[Result]], pairs: int = 1
) -> Iterator[Iterator[Result]]:
    """Cut `items` into `pairs` slices, and run `worker` from both ends of each. Results come in no set order.

    The forked processes start at once. This process works from the very end, as the results are consumed.

    If a process can't start, or dies, there may be no results for the items that it would have done.
    """
    parts = [items[len(items) * at // pairs : len(items) * (at + 1) // pairs] for at in range(pairs)]
    with contextlib.ExitStack() as children:
        gc.freeze()  # A collection writes to every object, which would give each process its own copy of the heap.
        children.callback(gc.unfreeze)
        try:
            *others, own = [worker(share) for part in parts for share in _ends_of(part)]
            receivers = [children.enter_context(_child(results)) for results in others]
        except OSError:
            own, receivers = iter(()), []
        yield _merged(own, receivers)


def _ends_of(items: Sequence[Item]) -> list[Iterator[Item]]:
    unclaimed = multiprocessing.get_context("fork").Semaphore(len(items))
    return [(item for item in order if unclaimed.acquire(block=False)) for order in (items, items[::-1])]


@contextlib.contextmanager
def _child(results: Iterator[object]) -> Iterator[Connection]:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with contextlib.suppress(OSError):  # A roomy pipe lets the child go on while this process is busy.
        fcntl.fcntl(sender.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    child = context.Process(target=_send_all, args=(results, sender, receiver))
    with receiver:
        with sender:
            child.start()
        try:
            yield receiver
        finally:
            child.terminate()
            child.join()


def _merged(own: Iterator[Result], receivers: "list[Connection[object, Result]]") -> Iterator[Result]:
    for result in own:
        yield result
        yield from _arrived(receivers, timeout=0)
    yield from _arrived(receivers, timeout=None)


def _send_all(results: Iterator[object], sender: Connection, receiver: Connection) -> None:
    receiver.close()  # so that the pipe breaks if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Unwinding also stops any parsers that it has started.
    with contextlib.suppress(BrokenPipeError):
        for result in results:
            sender.send(result)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _arrived(receivers: "list[Connection[object, Result]]", timeout: float | None) -> Iterator[Result]:
    while receivers and (ready := wait(receivers, timeout)):
        for receiver in [each for each in receivers if each in ready]:
            try:
                yield receiver.recv()
            except (EOFError, OSError):
                receivers.remove(receiver)
