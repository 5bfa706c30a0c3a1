"""Probe each property's cases and run its campaign, in one forked process per property."""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib
import os
import signal
import time

from . import children, tracing, trials
from .campaigns import count_rejections, run_campaign
from .channel import Order, Spec, emit, job, read_when_ready
from .subject import LoadedCheck, describe

# Slow to import and free of the project's state, so all the properties can share them.
SHARED_LIBRARIES = ("pytest", "hypothesis")


def main() -> None:
    children.install()
    for library in SHARED_LIBRARIES:
        if any(library.encode() in _source_of(spec) for spec in job["properties"]):
            with contextlib.suppress(ImportError):  # The property that needs it will say so.
                importlib.import_module(library)
    if job["idle"]:
        if trial := trials.serve("fresh"):
            with trials.then_exit():
                _try(trial)
        emit("serving", is_warm=False)
        read_when_ready(f"{job['folder']}/release")
        return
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


def _source_of(spec: Spec) -> bytes:
    sources = []
    for reference in filter(None, (spec["check"], spec["generate"])):
        with contextlib.suppress(OSError), open(reference.partition("::")[0], "rb") as file:
            sources.append(file.read())
    return b"".join(sources)


def _examine(spec: Spec) -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    tracing.act(None)
    error, began = None, time.monotonic()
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
    emit("examined", property=spec["id"], error=error, seconds=time.monotonic() - began)


def _try(order: Order) -> None:
    """In a trial each property is one case, which fails if any answer is not the expected one."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    specs = {spec["id"]: spec for spec in job["properties"]}
    for position, name in enumerate(order["cases"]):
        if not trials.begin_case(order, position):
            return
        began = time.monotonic()
        emit("started", id=name)
        try:
            word = _first_surprise(specs[name])
        except BaseException:
            word = "error"
        tracing.act(None)
        by_check = word in ("admit", "reject")
        outcome = "failed" if word else "passed"
        emit("finished", id=name, outcome=outcome, by_check=by_check, seconds=time.monotonic() - began)
        if trials.is_decided(order, position, failed=bool(word), by_check=by_check):
            return


def _first_surprise(spec: Spec) -> str | None:
    subject = LoadedCheck(spec)
    tracing.act(spec["id"])
    surprise = None
    for payload, expected in zip(spec["payloads"], spec["expected"]):
        subject.reset()
        word = subject.answer(copy.deepcopy(payload)).word
        if word == "error":
            surprise = word
        elif word != expected:
            return word
    if spec["generate"] and count_rejections(subject, spec["seed"], spec["budget"]):
        return "reject"
    return surprise
