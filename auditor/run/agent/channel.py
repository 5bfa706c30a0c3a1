"""The job that the auditor sent, and the events that go back to it."""

from __future__ import annotations

import fcntl
import os
from json import dumps, loads
from os import write
from typing import Any

JOB_VARIABLE = "AUDITOR_JOB"


def _read_job() -> dict[str, Any]:
    with open(os.environ[JOB_VARIABLE], encoding="utf-8") as file:
        found: dict[str, Any] = loads(file.read())
    return found


job = _read_job()
# Opened and bound now, since a test may mock `open`, `os.write` or `json.dumps`.
_events = os.open(job["events"], os.O_WRONLY | os.O_APPEND)


def emit(kind: str, **fields: Any) -> None:
    """One appended write each, so that the lines of several processes don't mix."""
    write(_events, dumps({"kind": kind, **fields}).encode() + b"\n")


def await_plan() -> dict[str, Any]:
    """The auditor holds a lock on the plan until it has decided what is to run."""
    with open(job["plan"], encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        plan: dict[str, Any] = loads(file.read())
    return plan


def portable(text: str) -> str:
    """Text that reads the same in any tree, and that any JSON reader accepts."""
    text = text.replace(job["tree"] + "/", "").replace(job["tree"], ".")
    return text.encode("utf-8", "backslashreplace").decode()
