"""The job that the auditor sent, and the events that go back to it."""

from __future__ import annotations

import os
from fcntl import LOCK_SH, flock
from io import FileIO
from json import dumps, loads
from os import write
from typing import Any, TypedDict

JOB_VARIABLE = "AUDITOR_JOB"
TRIAL_VARIABLE = "AUDITOR_TRIAL"


class Order(TypedDict):
    """One trial: run these cases with this break on."""

    folder: str
    point: str  # empty for no break
    cases: list[str]
    cpu_seconds: list[float]  # the limit for each
    judged_from: int  # earlier cases only prepare the ground
    stops_at: str  # "failure", "check" (which passes over crashes) or "end"
    replaces: str | None  # a data file, whose broken text is the file "data" in the folder


class Spec(TypedDict):
    """One property to probe."""

    id: str
    check: str
    generate: str | None
    reset: str | None
    payloads: list[object]
    expected: list[str]  # in a trial, the answer to each payload
    seed: int
    budget: int
    repeats: int
    measure: bool


class Job(TypedDict):
    scratch: str
    folder: str  # this job's own
    tree: str
    side: str  # "head" or "base"
    checkout: str
    homes: dict[str, list[str]]  # each outermost module or regular package -> the folders that hold it
    roots: list[str]  # for `sys.path`
    clients: list[str]  # the modules of model clients
    jobs: int  # how many trials may run at once
    switches: bool  # compile the changed files with their breaks
    serves: bool  # stay to serve trials
    idle: bool  # and run nothing else
    django: dict[str, str] | None
    # Only for pytest:
    files: list[str] | None  # to collect; None for all
    rewrite_ahead: list[str]  # test files for another core to prepare
    other_roots: list[str]
    max_cases: int | None
    docstrings: dict[str, dict[str, str]]  # path -> qualname -> text
    hidden_variables: list[str]
    serial: bool  # turn xdist off
    brief: bool  # a failure needs only its cause
    # Only for probes:
    properties: list[Spec]
    call_limit: float


def read_when_ready(path: str) -> Any:
    """The auditor holds a lock on a file until it has decided what the file says."""
    with FileIO(path) as file:
        flock(file, LOCK_SH)
        return loads(file.readall())


job: Job = read_when_ready(os.environ[JOB_VARIABLE])
_order: Order | None = None
_events = -1


def connect(trial_folder: str | None) -> None:
    """Report to a trial's folder or else to the job's, as will the Pythons that this process starts."""
    global _order, _events
    if trial_folder:
        os.environ[TRIAL_VARIABLE] = trial_folder
        _order = read_when_ready(f"{trial_folder}/order")
    if _events >= 0:
        os.close(_events)
    # Opened and bound now, since a test may mock `open`, `os.write` or `json.dumps`.
    _events = os.open(f"{trial_folder or job['folder']}/events", os.O_WRONLY | os.O_APPEND)


connect(os.environ.get(TRIAL_VARIABLE))


def order() -> Order | None:
    return _order


def emit(kind: str, **fields: object) -> None:
    """One appended write each, so that the lines of several processes don't mix."""
    write(_events, dumps({"kind": kind, **fields}).encode() + b"\n")


def portable(text: str) -> str:
    """Text that reads the same in any tree, and that any JSON reader accepts."""
    text = text.replace(job["tree"] + "/", "").replace(job["tree"], ".")
    return text.encode("utf-8", "backslashreplace").decode()
