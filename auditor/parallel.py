"""Work through a list on pairs of processes. Each pair starts at the two ends of a stretch, and meets where it may."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

_PIPE_BYTES = 1 << 20

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_lanes() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def has_second_lane() -> bool:
    return count_lanes() > 1


@contextlib.contextmanager
def map_from_both_ends(
    items: Sequence[Item], lane: Callable[[Iterator[Item]], Iterator[Result]], stretches: int = 1
) -> Iterator[Iterator[Result]]:
    """Forked processes start at once, at each end of each stretch. This one takes the very back, once it is asked.

    If a process can't start, or dies, there may be no results for the items that it would have done.
    """
    parts = [items[len(items) * at // stretches : len(items) * (at + 1) // stretches] for at in range(stretches)]
    with contextlib.ExitStack() as helpers:
        gc.freeze()  # A collection writes to every object, which would give each process its own copy of the heap.
        helpers.callback(gc.unfreeze)
        try:
            *others, own = [lane(claims) for part in parts for claims in _ends_of(part)]
            receivers = [helpers.enter_context(_helper(results)) for results in others]
        except OSError:
            own, receivers = iter(()), []
        yield _merged(own, receivers)


def _ends_of(items: Sequence[Item]) -> list[Iterator[Item]]:
    unclaimed = multiprocessing.get_context("fork").Semaphore(len(items))
    return [(item for item in order if unclaimed.acquire(block=False)) for order in (items, items[::-1])]


@contextlib.contextmanager
def _helper(results: Iterator[object]) -> Iterator[Connection]:
    import fcntl  # not on Windows, which has no second lane

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with contextlib.suppress(OSError):  # A roomy pipe lets the helper go on while this process is busy.
        fcntl.fcntl(sender.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    helper = context.Process(target=_send_all, args=(results, sender, receiver))
    with receiver:
        with sender:
            helper.start()
        try:
            yield receiver
        finally:
            helper.terminate()
            helper.join()


def _merged(own: Iterator[Result], receivers: list[Connection]) -> Iterator[Result]:
    for result in own:
        yield result
        yield from _arrived(receivers, patience=0)
    yield from _arrived(receivers, patience=None)


def _send_all(results: Iterator[object], sender: Connection, receiver: Connection) -> None:
    receiver.close()  # so that the pipe breaks if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Unwinding also stops any parsers that it has started.
    with contextlib.suppress(BrokenPipeError):
        for result in results:
            sender.send(result)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _arrived(receivers: list[Connection], patience: float | None) -> Iterator[Any]:
    while receivers and (ready := wait(receivers, patience)):
        for receiver in [each for each in receivers if each in ready]:
            try:
                yield receiver.recv()
            except (EOFError, OSError):
                receivers.remove(receiver)
