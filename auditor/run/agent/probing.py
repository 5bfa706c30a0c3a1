"""Probe each property's cases and run its campaign, in one forked process per property."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import os
import signal
from typing import Any

from . import tracing
from .campaigns import run_campaign
from .channel import emit, job
from .subject import LoadedCheck, describe

# Slow to import and free of the project's state, so all the properties can share them.
SHARED_LIBRARIES = ("pytest", "hypothesis")


def main() -> None:
    for library in SHARED_LIBRARIES:
        if any(library.encode() in _source_of(spec) for spec in job["properties"]):
            with contextlib.suppress(ImportError):  # The property that needs it will say so.
                importlib.import_module(library)
    for spec in job["properties"]:
        child = os.fork()
        if child == 0:
            try:
                _examine(spec)
            finally:
                os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        emit("ended", property=spec["id"], status=status)
    emit("done")


def _source_of(spec: dict[str, Any]) -> bytes:
    sources = []
    for reference in filter(None, (spec["check"], spec["generate"])):
        with contextlib.suppress(OSError), open(reference.partition("::")[0], "rb") as file:
            sources.append(file.read())
    return b"".join(sources)


def _examine(spec: dict[str, Any]) -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    tracing.act(None)
    error = None
    try:
        subject = LoadedCheck(spec)
        tracing.act(spec["id"])
        for payload in spec["payloads"]:
            answers = subject.probe(functools.partial(copy.deepcopy, payload))
            emit("answered", property=spec["id"], answers=answers)
        if spec["generate"]:
            emit("sampled", property=spec["id"], **run_campaign(subject, spec["seed"], spec["budget"], spec["measure"]))
    except BaseException as raised:
        error = describe(raised)
    tracing.act(None)
    emit("examined", property=spec["id"], error=error)
