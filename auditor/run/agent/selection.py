"""The part of the plugin that decides which tests are collected and kept. Their order stays pytest's."""

from __future__ import annotations

import contextlib
import functools
import sys
from pathlib import Path

import pytest

from . import loops, seeding, shared_fixtures, tracing
from .case_ids import case_id, holders, is_among, without_parameters
from .channel import emit, job, order, portable, read_when_ready
from .wrappers import Wrapper

USUALLY_DISTRIBUTED = pytest.StashKey[bool]()

_oversized: set[str] = set()


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path) -> bool | None:
    path = str(collection_path)
    if portable(path) in job["other_roots"]:
        return True
    wanted = _wanted_paths()
    if wanted is None or path in wanted or collection_path.name == "__init__.py":
        return None
    return True


@functools.cache
def _wanted_paths() -> set[str] | None:
    """The files to collect, and their folders."""
    trial = order()
    names = {case.partition("::")[0] for case in trial["cases"]} if trial else job["files"]
    if names is None:
        return None
    files = [Path(job["tree"], name) for name in names]
    return {str(path) for file in files for path in (file, *file.parents)}


def pytest_collectstart(collector: pytest.Collector) -> None:
    """A doctest in production code is a test, so it too comes from the base."""
    if isinstance(collector, pytest.Module) and type(collector).__name__ == "DoctestModule":
        for qualname, text in job["docstrings"].get(case_id(collector.nodeid), {}).items():
            with contextlib.suppress(Exception):  # If it is gone or can't be imported, it is reported as not run.
                owner = collector.obj
                for name in filter(None, qualname.split(".")):
                    owner = getattr(owner, name)
                getattr(owner, "__func__", owner).__doc__ = text


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> Wrapper:
    """Making the items of a stress test can take longer than running all the others."""
    yield
    if job["max_cases"] is not None and len(metafunc._calls) > job["max_cases"]:
        metafunc._calls.clear()
        _oversized.add(test := case_id(metafunc.definition.nodeid))
        emit("oversized", id=test)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Wrapper:
    yield
    tracing.act(None)
    plan = read_when_ready(f"{job['folder']}/plan")
    if trial := order():
        plan.update(only=trial["cases"], leave_out=[], until=None, has_company=False)
    elif plan["until"] is not None and config.stash.get(USUALLY_DISTRIBUTED, False):  # There is no order to keep.
        plan["only"] = plan["until"]
    cases = {item: case_id(item.nodeid) for item in items}
    items[:] = [item for item in items if cases[item] not in _oversized]
    if plan["only"] is not None:
        only, present = set(plan["only"]), set(cases.values())
        # A parameter's id may come from production code, so a case that is not here stands for its whole test.
        whole = {without_parameters(case) for case in only - present}
        items[:] = [item for item in items if cases[item] in only or is_among(cases[item], whole)]
    if plan["until"] is not None:
        last = set(plan["until"])
        while items and not is_among(cases[items[-1]], last):
            items.pop()
    left_out = set(plan["leave_out"])
    items[:] = [item for item in items if cases[item] not in left_out and not is_among(cases[item], left_out)]
    has_chosen_seed = config.getoption("hypothesis_seed", None) is not None
    campaigns = plan["campaigns"]
    for item in items if "hypothesis" in sys.modules else ():
        seeding.prepare(item, has_chosen_seed, next(filter(None, map(campaigns.get, holders(cases[item]))), None))
    if plan["has_company"]:
        shared_fixtures.give_up_turns_early(items)
    loops.by_case.update({cases[item]: item for item in items})
    emit("selected", cases=[cases[item] for item in items])
