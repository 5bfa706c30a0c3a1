"""Set Django up as its own runner would, unless pytest-django is there to do it. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator

import pytest

from .channel import job


def choose_settings(module: str, folder: str) -> None:
    """Before pytest starts, since pytest-django reads the variable early."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", module)
    sys.path.append(os.path.join(job["tree"], folder))


def _is_needed(config: pytest.Config) -> bool:
    return not config.pluginmanager.has_plugin("django") and importlib.util.find_spec("django") is not None


def pytest_configure(config: pytest.Config) -> None:
    if _is_needed(config):
        importlib.import_module("django").setup()


@pytest.fixture(scope="session", autouse=True)
def _django_test_environment(request: pytest.FixtureRequest) -> Iterator[None]:
    if not _is_needed(request.config):
        yield
        return
    settings = importlib.import_module("django.conf").settings
    runner = importlib.import_module("django.test.utils").get_runner(settings)(verbosity=0, interactive=False)
    classes = {getattr(item, "cls", None) for item in request.session.items}
    uses_database = any(getattr(cls, "databases", None) for cls in classes)
    runner.setup_test_environment()
    databases = runner.setup_databases() if uses_database else []
    yield
    runner.teardown_databases(databases)
    runner.teardown_test_environment()
