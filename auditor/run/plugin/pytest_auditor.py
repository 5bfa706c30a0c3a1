"""`pytest -p pytest_auditor --bucket A,B` runs only the voters, and lets no frozen test fail the run.

It reads the report of `auditor check`, so this one file works in any environment, on Python 3.9 or later.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Protocol, TypedDict

import pytest

BUCKETS = ("A", "B", "C", "D")
VOTING_BUCKETS = ("A", "B")


class Row(TypedDict):
    bucket: str
    votes: bool
    frozen: bool


class Report(TypedDict):
    verdict: str
    tests: dict[str, Row]


class Worker(Protocol):
    """One of xdist's."""

    workerinput: dict[str, object]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("auditor", "provenance-auditor")
    group.addoption("--bucket", metavar="A,B", help="Run only these buckets' tests; of A and B, only those that vote.")
    group.addoption("--auditor-report", metavar="FILE", help="The JSON report to use. Default: run `auditor check`.")
    group.addoption("--auditor-args", default="", metavar="WORDS", help="For `auditor check`, such as '--base main'.")


def pytest_configure(config: pytest.Config) -> None:
    given = config.getoption("bucket")
    buckets = None if given is None else {name.strip().upper() for name in given.split(",")}
    if buckets is not None and not buckets.issubset(BUCKETS):
        raise pytest.UsageError(f"--bucket takes letters from {','.join(BUCKETS)}, not {given!r}.")
    from_controller = getattr(config, "workerinput", {}).get("auditor_report")
    config.pluginmanager.register(Selection(from_controller or _load_report(config), buckets))


def _load_report(config: pytest.Config) -> Report:
    path = config.getoption("auditor_report")
    try:
        report = json.loads(Path(path).read_text(encoding="utf-8-sig") if path else _check(config))
        if report["verdict"] == "void":
            reasons = " ".join(f"{each['problem']} {each['remedy']}" for each in report["obstacles"])
            raise pytest.UsageError(f"The audit is void, so it can't say which tests vote. {reasons!r}")
        return {"verdict": report["verdict"], "tests": {row["id"]: row for row in report["tests"]}}
    except (OSError, ValueError, KeyError, TypeError) as error:
        remedy = "Install provenance-auditor, or give the output of `auditor check --format json` as --auditor-report."
        raise pytest.UsageError(f"No report could be read ({error!r}). {remedy}") from error


def _check(config: pytest.Config) -> bytes:
    auditor = shutil.which("auditor", path=os.path.dirname(sys.executable)) or "auditor"
    command = [auditor, "check", "--format", "json", *shlex.split(config.getoption("auditor_args"))]
    done = subprocess.run(command, cwd=config.rootpath, capture_output=True, check=False)
    if not done.stdout:
        raise ValueError(done.stderr.decode(errors="replace").strip())
    return done.stdout


class Selection:
    def __init__(self, report: Report, buckets: set[str] | None) -> None:
        self._report = report
        self._buckets = buckets

    def pytest_report_header(self) -> str:
        return f"auditor: the patch is {self._report['verdict']}"

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Worker) -> None:
        node.workerinput["auditor_report"] = self._report

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        top = next(
            (at for at in (config.rootpath, *config.rootpath.parents) if (at / ".git").exists()), config.rootpath
        )
        kept: list[pytest.Item] = []
        dropped: list[pytest.Item] = []
        for item in items:
            path, separator, names = item.nodeid.partition("::")
            name, *_ = re.split(r"[\[@]", names)  # Parameters follow "[", and xdist's group follows "@".
            test = (config.rootpath / path).relative_to(top).as_posix() + separator + name
            row = self._report["tests"].get(test)
            if row and row["frozen"]:
                item.add_marker(pytest.mark.xfail(reason="frozen as flaky", strict=False), append=False)
            (kept if self._wants(row) else dropped).append(item)
        config.hook.pytest_deselected(items=dropped)
        items[:] = kept

    def _wants(self, row: Row | None) -> bool:
        """A test that the audit did not see may be a voter, so it runs with them. So does a frozen one."""
        if self._buckets is None:
            return True
        if row is None:
            return "B" in self._buckets
        if row["bucket"] not in self._buckets:
            return False
        return bool(row["votes"] or row["frozen"] or row["bucket"] not in VOTING_BUCKETS)
