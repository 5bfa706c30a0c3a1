"""The part of the plugin that decides where tests run: in pytest's own loop, or in a trial."""

from __future__ import annotations

import gc

import pytest

from . import forking, imports, quiet, seeding, sharing, trials
from .case_ids import without_parameters
from .channel import Order, emit, job, order, read_when_ready
from .wrappers import Wrapper

COLLECTING_THRESHOLD = 200_000

by_case: dict[str, pytest.Item] = {}  # the selected tests
failures: list[bool] = []  # for each failure of the latest test: whether it came from a check, rather than a crash


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection() -> Wrapper:
    """Collecting makes objects that last, so the garbage collector would search them again and again for nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(COLLECTING_THRESHOLD)
    yield
    if COLLECTING_THRESHOLD in gc.get_threshold():
        gc.set_threshold(*usual)
    gc.collect()
    gc.freeze()


@pytest.hookimpl(tryfirst=True, specname="pytest_runtestloop")
def pytest_serve_trials(session: pytest.Session) -> bool | None:
    if trial := order():
        with trials.then_exit():
            _try(session, trial)
    if hasattr(session.config, "workerinput"):
        return None
    if job["serves"] and by_case:
        is_warm = forking.can_fork()
        if is_warm and (trial := trials.serve("warm")):
            with trials.then_exit():
                _try_in_fork(session, trial)
        emit("serving", is_warm=is_warm)
    if job["idle"]:
        return True
    sharing.take_turns(sharing.open_lock())
    if session.config.pluginmanager.has_plugin("dsession"):  # xdist, whose workers must not wait for each other
        sharing.acquire()
    return None


@pytest.hookimpl(hookwrapper=True, tryfirst=True, specname="pytest_runtestloop")
def pytest_stay_for_trials(session: pytest.Session) -> Wrapper:
    """Ending the session would tear down what the forks still need."""
    outcome = yield
    sharing.stop_taking_turns()
    if job["serves"] and not (order() or outcome.excinfo or hasattr(session.config, "workerinput")):
        imports.confirm(thorough=True)
        emit("paused")
        gc.freeze()  # pytest collects garbage several times as it ends.
        read_when_ready(f"{job['folder']}/release")


def _try_in_fork(session: pytest.Session, trial: Order) -> None:
    forking.separate_output(session.config)
    quiet.report_briefly(session.config)
    _try(session, trial)


def _try(session: pytest.Session, trial: Order) -> None:
    forking.separate_temporary_files(session.config)
    queue = _items_for(trial["cases"])
    places = iter([position for position, _ in queue])
    latest = -1

    def may_run(item: pytest.Item) -> bool:
        nonlocal latest
        if trials.is_decided(trial, latest, failed=bool(failures), by_check=any(failures)):
            return False
        latest = next(places)
        seeding.stop_at_first_failure(item)
        return trials.begin_case(trial, latest)

    forking.run_items((item for _, item in queue), may_run)


def _items_for(cases: list[str]) -> list[tuple[int, pytest.Item]]:
    """Each with the position of its case. A break can alter a parameter's id: then the whole test stands in."""
    wanted, found = set(cases), []
    for position, case in enumerate(cases):
        if case in by_case:
            found.append((position, by_case[case]))
            continue
        test = without_parameters(case)
        others = [other for other in by_case if other not in wanted and without_parameters(other) == test]
        wanted.update(others)
        found += [(position, by_case[other]) for other in others]
    return found


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
    outcome = yield
    if call.excinfo and outcome.get_result().failed:
        is_assertion = isinstance(call.excinfo.value, (AssertionError, pytest.fail.Exception))
        is_doctest = type(call.excinfo.value).__name__ in ("DocTestFailure", "MultipleDoctestFailures")
        in_the_test = any(entry.path == item.path for entry in call.excinfo.traceback[-1:])
        failures.append(is_assertion or is_doctest or in_the_test)
