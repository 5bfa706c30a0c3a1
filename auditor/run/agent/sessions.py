"""Start pytest, and serve the trials that need the project imported afresh."""

from __future__ import annotations

import atexit
import os
import sys
import threading

import pytest

from . import django_support, trials
from .channel import Order, job


def main() -> None:
    if job["serves"]:
        trials.serve("fresh", _collect_and_try)
    status = _run_pytest()
    # Taking a large heap apart can take longer than the tests did.
    vars(threading)["_shutdown"]()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _collect_and_try(order: Order) -> None:
    job["files"] = sorted({case.partition("::")[0] for case in order["cases"]})
    job["serial"] = True
    _run_pytest()


def _run_pytest() -> int:
    if django := job["django"]:
        django_support.choose_settings(django["settings"], django["folder"])
    # Named in an argument, which xdist hands to its workers but a pytest that a test starts does not inherit.
    return pytest.main(["-p", "_auditor_agent.plugin", f"--rootdir={os.getcwd()}", *sys.argv[1:]])
