"""Work through a list on two processes, which start at its two ends and meet where they may."""

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any, TypeVar

_PIPE_BYTES = 1 << 20

Item = TypeVar("Item")
Result = TypeVar("Result")


def has_second_lane() -> bool:
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


@contextlib.contextmanager
def from_both_ends(
    items: Sequence[Item], lane: Callable[[Iterator[Item]], Iterator[Result]]
) -> Iterator[Iterator[Result]]:
    """Fork a process that starts at the front at once. This one starts at the back when it asks for results.

    If the second process can't start, or dies, there are no results for the items that it would have done.
    """
    import fcntl  # not on Windows, which has no second lane

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with contextlib.suppress(OSError):  # A roomy pipe lets the helper go on while this process is busy.
        fcntl.fcntl(sender.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    try:
        unclaimed = context.Semaphore(len(items))
        front, back = (lane(item for item in order if unclaimed.acquire(block=False)) for order in (items, items[::-1]))
        helper = context.Process(target=_send_all, args=(front, sender, receiver))
        helper.start()
    except OSError:
        yield iter(())
        return
    sender.close()
    try:
        yield _merged(back, receiver)
    finally:
        helper.terminate()
        helper.join()
        receiver.close()


def _merged(own: Iterator[Result], receiver: Connection) -> Iterator[Result]:
    for result in own:
        yield result
        yield from _arrived(receiver, patience=0)
    yield from _arrived(receiver, patience=None)


def _send_all(results: Iterator[object], sender: Connection, receiver: Connection) -> None:
    receiver.close()  # so that the pipe breaks if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Unwinding also stops any parsers that it has started.
    with contextlib.suppress(BrokenPipeError):
        for result in results:
            sender.send(result)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _arrived(receiver: Connection, patience: float | None) -> Iterator[Any]:
    with contextlib.suppress(EOFError, OSError):
        while receiver.poll(patience):
            yield receiver.recv()
