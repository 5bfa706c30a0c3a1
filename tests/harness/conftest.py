import shutil

import pytest
from support import Repo

PROJECT = {
    "app.py": "def add(a, b):\n    return a + b\n",
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "tests/test_a.py": "from app import add\n\n\ndef test_add():\n    assert add(2, 2) == 4\n",
    "tests/test_ok.py": "from app import add\n\n\ndef test_ok():\n    assert add(0, 0) == 0\n",
}


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A project with two tests, of which `test_add` is the one to silence."""
    template = Repo(tmp_path_factory.mktemp("project"))
    template.commit(PROJECT)
    return template.path


@pytest.fixture
def audit(repo, project):
    """Check some uncommitted edits to the project, after committing `base` to it."""

    def check(patch, base=None):
        shutil.copytree(project, repo.path, dirs_exist_ok=True)
        if base:
            repo.commit(base)
        repo.write(patch)
        return repo.check()

    return check


@pytest.fixture
def judge(audit):
    """The severity of the worst `harness-changed` finding, or None."""

    def worst(patch, base=None):
        return min((finding["severity"] for finding in audit(patch, base).findings("harness-changed")), default=None)

    return worst
