import os
import sys

import pytest

# Read on import, since the tests clear every variable with this prefix.
ENVIRONMENT = os.environ.get("AUDITOR_TEST_ENVIRONMENT", sys.prefix)


@pytest.fixture(autouse=True)
def project_environment(monkeypatch):
    """The audited projects run under this interpreter, without the plugins that would slow each start.

    To try another Python or pytest, name its environment in AUDITOR_TEST_ENVIRONMENT.
    """
    monkeypatch.setenv("VIRTUAL_ENV", ENVIRONMENT)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTHONPATH", raising=False)
