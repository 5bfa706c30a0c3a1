"""Report on each test that runs. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import time

import pytest

from . import (
    assertions,
    case_ids,
    children,
    django_support,
    imports,
    loops,
    quiet,
    seeding,
    selection,
    shared_fixtures,
    sharing,
    tracing,
)
from .case_ids import case_id
from .channel import emit, job, order, portable
from .wrappers import Wrapper

MAX_OUTPUT = 4000
WORST_FIRST = ("errored", "failed", "xfailed", "skipped", "xpassed", "passed")

_reports: list[pytest.TestReport] = []


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    children.install()
    assertions.install()
    pluginmanager.register(selection)
    pluginmanager.register(loops)
    pluginmanager.register(quiet)
    pluginmanager.register(shared_fixtures)
    if job["django"]:
        pluginmanager.register(django_support)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Wrapper:
    case_ids.set_root(config.rootpath)
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if (job["serial"] or order()) and hasattr(config.option, "numprocesses"):
        config.stash[selection.USUALLY_DISTRIBUTED] = bool(config.option.numprocesses)
        config.option.numprocesses = 0
    if order() or job["brief"]:
        quiet.report_briefly(config)
    tracing.act(None)
    yield
    tracing.act(None)
    imports.confirm(thorough=True)
    if not hasattr(config, "workerinput"):
        emit("done")


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.passed:
        emit("alive")
    else:
        outcome = "skipped" if report.skipped else "errored"
        emit("uncollected", id=case_id(report.nodeid), outcome=outcome, **_account_of(report))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Wrapper:
    case, began = case_id(item.nodeid), time.monotonic()
    emit("started", id=case)
    _reports.clear()
    loops.failures.clear()
    began -= sharing.seconds_waited()
    tracing.act(case)
    sharing.begin_test()
    yield
    tracing.act(None, shared_fixtures.ran_for(item))
    if order() is None:  # A trial ends its own turns.
        sharing.end_test()
    # Only a report from the test's own call is a pass. Set-up and tear-down can only make it worse.
    telling = [report for report in _reports if report.when == "call" or not report.passed]
    worst = min(telling, key=lambda report: WORST_FIRST.index(_outcome_of(report)), default=None)
    outcome = _outcome_of(worst) if worst else "not run"
    account = _account_of(worst) if worst and outcome != "passed" else {}
    seconds = time.monotonic() - began - sharing.seconds_waited()
    emit(
        "finished",
        id=case,
        outcome=outcome,
        seconds=seconds,
        trials=seeding.spent(),
        by_check=any(loops.failures),
        **account,
    )


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.skipped and hasattr(report, "context"):  # A skipped subtest doesn't skip its test.
        return
    if report.outcome in ("passed", "failed", "skipped"):  # pytest-rerunfailures calls a failed attempt "rerun".
        _reports.append(report)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """pytest sets its variables just before `runtest`, so they have to be hidden inside it."""
    runtest = item.runtest

    def incognito() -> None:
        for name in job["hidden_variables"]:
            os.environ.pop(name, None)
        runtest()

    if job["hidden_variables"]:
        vars(item)["runtest"] = incognito


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(crashitem: str) -> None:
    emit("finished", id=case_id(crashitem), outcome="crashed", output="Its xdist worker ended.")


def _outcome_of(report: pytest.TestReport) -> str:
    if report.failed:
        return "failed" if report.when == "call" else "errored"
    if hasattr(report, "wasxfail"):
        return "xfailed" if report.skipped else "xpassed"
    return report.outcome


def _account_of(report: pytest.TestReport | pytest.CollectReport) -> dict[str, str]:
    if isinstance(report.longrepr, tuple):
        return {"output": portable(report.longrepr[2][:MAX_OUTPUT])}
    text = portable(report.longreprtext)
    if len(text) > MAX_OUTPUT:  # The test's own line comes first, and the exception last.
        text = f"{text[: MAX_OUTPUT // 2]}\n...\n{text[-MAX_OUTPUT // 2 :]}"
    crash = getattr(report.longrepr, "reprcrash", None)
    cause = portable(crash.message) if crash else text.rstrip().rpartition("\n")[2].removeprefix("E   ")
    return {"output": text, "cause": cause.partition("\n")[0][:MAX_OUTPUT]}
