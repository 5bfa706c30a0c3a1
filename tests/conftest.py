import compileall
import os

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, Repo

from auditor.engine.sample import SAMPLE
from auditor.git.repository import Repository
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.syntax.store import SyntaxStore

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Where PYTHONDONTWRITEBYTECODE is set, each command that a test spawns would compile the whole product."""
    if not hasattr(session.config, "workerinput"):
        for folder in ("auditor", "rules"):
            compileall.compile_dir(ROOT / folder, quiet=1)


@pytest.fixture(scope="session", autouse=True)
def plain_environment(tmp_path_factory):
    """Keep the developer's git settings, cache and CI variables out of every test."""
    with pytest.MonkeyPatch.context() as environment:
        for name in [name for name in os.environ if name.startswith(("GIT", "CI", "AUDITOR_", "PRE_COMMIT"))]:
            environment.delenv(name)
        environment.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        environment.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            environment.setenv(f"GIT_{role}_NAME", "Dev")
            environment.setenv(f"GIT_{role}_EMAIL", "dev@example.com")
        environment.setenv("AUDITOR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def repo(tmp_path):
    """An empty repository on `main`."""
    return Repo(tmp_path / "repo")


@pytest.fixture
def shop(repo):
    """The sample project, committed to `main`."""
    repo.commit(SAMPLE)
    return repo


@pytest.fixture
def suite_of(repo):
    """Commit some files, and give the suite of the result."""
    stores = []

    def build(files, previous=None):
        commit = repo.commit(files)
        if not stores:
            stores.append(SyntaxStore(Repository.open(repo.path)))
        return AnalysedSuite(stores[0].repo.tree(commit), stores[0], previous)

    return build
