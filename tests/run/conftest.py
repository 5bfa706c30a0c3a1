import sys

import pytest


@pytest.fixture(autouse=True)
def project_environment(monkeypatch):
    """The audited projects run under this interpreter, without the plugins that would slow each start."""
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTHONPATH", raising=False)
