import pytest
from random_projects import VERSIONS
from support import Repo

from auditor.git.repository import Repository
from auditor.syntax.store import SyntaxStore


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A store, one with no cache, and the blob of each text."""
    repo = Repo(tmp_path_factory.mktemp("versions"))
    texts = sorted({text for versions in VERSIONS.values() for text in versions if text is not None})
    sha = repo.commit({str(index): text for index, text in enumerate(texts)})
    store = SyntaxStore(Repository.open(repo.path))
    forgetful = SyntaxStore(store.repo)
    forgetful.cache.get = lambda kind, keys: {}
    forgetful.cache.put = lambda kind, entries: None
    return store, forgetful, {text: store.repo.tree(sha).files[str(index)] for index, text in enumerate(texts)}
