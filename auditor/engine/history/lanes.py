"""Judging many changes on two processes, which start at the two ends of the list and meet where they may."""

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Generator, Iterator, Sequence
from multiprocessing.connection import Connection

from auditor.engine.history.judge import judge
from auditor.engine.history.record import Record
from auditor.engine.history.steps import Step
from auditor.engine.options import Options
from auditor.engine.workspace import Workspace
from auditor.errors import AuditError

PARALLEL_FROM = 12  # A second process has to build its own graph, which fewer changes don't repay.
_CHANGES_BETWEEN_TRIMS = 100


def judge_all(workspace: Workspace, steps: Sequence[Step], options: Options) -> Generator[Record, None, None]:
    """A record for each step, in no set order. Neighbouring steps go to the same process, which keeps them cheap."""
    done: set[str] = set()
    if len(steps) >= PARALLEL_FROM and sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        for record in _from_both_ends(workspace, steps, options):
            done.add(record.change.head)
            yield record
    yield from _lane(workspace, (step for step in reversed(steps) if step.commit.id not in done), options)


def _from_both_ends(workspace: Workspace, steps: Sequence[Step], options: Options) -> Iterator[Record]:
    """If the second process can't start, or dies, its steps are left undone."""
    _read_shared_code(workspace, steps[0])
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    try:
        unclaimed = context.Semaphore(len(steps))
        newer_lane = _lane(workspace, (step for step in steps if unclaimed.acquire(block=False)), options)
        helper = context.Process(target=_send_all, args=(newer_lane, sender, receiver))
        helper.start()
    except OSError:
        return
    sender.close()
    try:
        for record in _lane(workspace, (step for step in reversed(steps) if unclaimed.acquire(block=False)), options):
            yield record
            yield from _arrived(receiver, patience=0)
        yield from _arrived(receiver, patience=None)
    finally:
        helper.terminate()
        helper.join()
        receiver.close()


def _lane(workspace: Workspace, steps: Iterator[Step], options: Options) -> Iterator[Record]:
    for count, step in enumerate(steps, 1):
        yield judge(workspace, step, options)
        if count % _CHANGES_BETWEEN_TRIMS == 0:
            workspace.trim()


def _read_shared_code(workspace: Workspace, step: Step) -> None:
    """Parse one tree before the fork. Most of its definitions are in every other, and both processes need them."""
    with contextlib.suppress(AuditError):  # The change itself will report it.
        suite = workspace.suite(workspace.repo.tree(step.commit.id))
        sources = (path for path in suite.tree.files if path.endswith(".py") and suite.project.role(path) != "other")
        workspace.store.load(suite.tree.files[path] for path in sources)


def _send_all(records: Iterator[Record], sender: Connection, receiver: Connection) -> None:
    receiver.close()  # so that the pipe breaks if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Unwinding also stops any parsers that it has started.
    with contextlib.suppress(BrokenPipeError):
        for record in records:
            sender.send(record)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _arrived(receiver: Connection, patience: float | None) -> Iterator[Record]:
    with contextlib.suppress(EOFError, OSError):
        while receiver.poll(patience):
            yield receiver.recv()
