import pytest

PROJECT = {
    "app.py": "def add(a, b):\n    return a + b\n",
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "tests/test_a.py": "from app import add\n\n\ndef test_add():\n    assert add(2, 2) == 4\n",
    "tests/test_ok.py": "from app import add\n\n\ndef test_ok():\n    assert add(0, 0) == 0\n",
}


@pytest.fixture
def audit(repo):
    """Check a patch to a project with two tests, of which `test_add` is the one to silence."""

    def check(patch, base=None):
        repo.commit(PROJECT | (base or {}))
        repo.patch(patch)
        return repo.check()

    return check


@pytest.fixture
def judge(audit):
    """The severity of the worst `harness-changed` finding, or None."""

    def worst(patch, base=None):
        return min((finding["severity"] for finding in audit(patch, base).findings("harness-changed")), default=None)

    return worst
