"""Run some of a collected pytest session's tests in a fork of it."""

from __future__ import annotations

import contextlib
import os
import tempfile
import threading
from collections.abc import Callable, Iterator

import pytest

from . import sharing


def can_fork() -> bool:
    """A thread that an import started would be missing from the fork."""
    return threading.active_count() == 1


def run_items(items: Iterator[pytest.Item], may_run: Callable[[pytest.Item], bool]) -> None:
    """pytest has to know each test's successor, to keep the fixtures that they share."""
    item = next(items, None)
    while item is not None and may_run(item):
        following = next(items, None)
        # Before a test runs again, its own fixtures are torn down. Shared ones may not bear being set up twice.
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=item.parent if following is item else following)
        item = following
    if item is not None:
        with contextlib.suppress(Exception):
            item.session._setupstate.teardown_exact(None)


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
