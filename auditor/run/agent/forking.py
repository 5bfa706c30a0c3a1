"""Run a collected pytest session's tests in forks of it: on several lanes, or for a trial."""

from __future__ import annotations

import contextlib
import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import pytest

from . import sharing, tracing, trials
from .channel import job

MIN_CASES_TO_SPLIT = 50


def can_fork() -> bool:
    """A thread that an import started would be missing from the fork."""
    return threading.active_count() == 1


def count_lanes(items: Sequence[pytest.Item]) -> int:
    if not job["splits"] or len(items) < MIN_CASES_TO_SPLIT or not can_fork() or sharing.is_all_shared():
        return 1
    lanes: int = job["lanes"]
    return min(lanes, len(_by_file(items)))


def run_on_lanes(session: pytest.Session, lanes: int) -> None:
    """Each lane takes the next file that no other has. This process is the first lane."""
    files = _by_file(session.items)
    # Starting with the longest leaves only short ones for the end, when the other lanes may be idle.
    longest_first = sorted(range(len(files)), key=lambda number: -len(files[number]))
    helpers = []
    for lane in range(1, lanes):
        if helper := trials.fork():
            helpers.append(helper)
            continue
        status = 1
        try:
            tracing.act(None)
            separate_output(session.config)
            _run_lane(session, lane, files, longest_first)
            status = 0
        finally:
            os._exit(status)
    _run_lane(session, 0, files, range(len(files)))
    for helper in helpers:
        with contextlib.suppress(ChildProcessError):
            _, status = os.waitpid(helper, 0)
            if status:  # The auditor then starts another session for what is left.
                os._exit(1)


def _run_lane(session: pytest.Session, lane: int, files: list[list[pytest.Item]], order: Sequence[int]) -> None:
    with sharing.unheard():
        sharing.begin(sharing.open_lock(), f"{job['folder']}/tmp{lane}")
    separate_temporary_files(session.config)
    claimed = (item for number in order if _claim(number) for item in files[number])
    run_items(claimed, lambda item: not (session.shouldfail or session.shouldstop))


def _claim(number: int) -> bool:
    try:
        os.mkdir(f"{job['folder']}/claim{number}")
    except FileExistsError:
        return False
    return True


def run_items(items: Iterator[pytest.Item], may_run: Callable[[pytest.Item], bool]) -> None:
    """pytest has to know each test's successor, to keep the fixtures that they share."""
    item = next(items, None)
    while item is not None and may_run(item):
        following = next(items, None)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=None if following is item else following)
        item = following
    if item is not None:
        with contextlib.suppress(Exception):
            item.session._setupstate.teardown_exact(None)


def _by_file(items: Sequence[pytest.Item]) -> list[list[pytest.Item]]:
    return [list(group) for _, group in groupby(items, key=lambda item: item.path)]


def separate_output(config: pytest.Config) -> None:
    """pytest captures into files, which a fork would share with its parent."""
    capture = getattr(config.pluginmanager.getplugin("capturemanager"), "_global_capturing", None)
    for name in ("out", "err"):
        stream = getattr(capture, name, None)
        if stream and hasattr(stream, "targetfd"):
            with sharing.unheard(), tempfile.TemporaryFile() as own:
                os.dup2(own.fileno(), stream.tmpfile.fileno(), inheritable=False)


def separate_temporary_files(config: pytest.Config) -> None:
    """Have `tmp_path` start afresh in this process's own temporary folder."""
    if factory := getattr(config, "_tmp_path_factory", None):
        factory._given_basetemp = factory._basetemp = None
