"""The part of the plugin that turns off reports which nobody would read."""

from __future__ import annotations

import contextlib

import pytest

from .wrappers import Wrapper


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Wrapper:
    """pytest-cov would slow every test, for a report that goes with the temporary tree."""
    early_config.known_args_namespace.cov_source = []
    yield


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Printing progress is a good part of the time of a quick test."""
    session.config.option.no_summary = True
    for hook in ("pytest_runtest_logstart", "pytest_runtest_logreport", "pytest_runtest_logfinish"):
        _drop_hook(session.config, "terminalreporter", hook)


def report_briefly(config: pytest.Config) -> None:
    """For a run in which only the kind of a failure matters. Its traceback can take longer to format than the test."""
    setattr(pytest.Item, "_repr_failure_py", _first_line)  # noqa: B010
    _drop_hook(config, "assertion", "pytest_assertrepr_compare")


def _first_line(item: pytest.Item, excinfo: pytest.ExceptionInfo[BaseException], style: object = None) -> str:
    return excinfo.exconly().partition("\n")[0]


def _drop_hook(config: pytest.Config, plugin: str, hook: str) -> None:
    with contextlib.suppress(AttributeError, ValueError):  # pluggy has no public way to drop a single hook.
        getattr(config.hook, hook)._remove_plugin(config.pluginmanager.getplugin(plugin))
