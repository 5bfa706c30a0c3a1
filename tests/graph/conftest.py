import pytest

from auditor.git.repository import Repository
from auditor.source.store import FactStore
from auditor.suite.suite import Suite


@pytest.fixture
def commit_suite(repo):
    """Commit some files, and return the suite of that commit."""
    stores = []

    def commit(files, previous=None):
        sha = repo.commit(files)
        stores[:] = stores or [FactStore(Repository.open(repo.path))]
        return Suite(stores[0].repo.tree(sha), stores[0], previous)

    return commit
