import pytest

from auditor.git.repository import Repository
from auditor.source.store import FactStore
from auditor.suite.suite import Suite


@pytest.fixture
def suite_of(repo):
    """Commit some files, and give the suite of the result."""
    stores = []

    def build(files, previous=None):
        commit = repo.commit(files)
        if not stores:
            stores.append(FactStore(Repository.open(repo.path)))
        return Suite(stores[0].repo.tree(commit), stores[0], previous)

    return build
