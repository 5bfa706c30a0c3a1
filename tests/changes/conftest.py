import pytest

from auditor.git.repository import Repository
from auditor.project.project import Project
from auditor.syntax.store import SyntaxStore


@pytest.fixture
def project_of(repo):
    """Commit some files, and give the project of the result."""

    def build(files):
        commit = repo.commit(files)
        repository = Repository.open(repo.path)
        return Project(repository.tree(commit), SyntaxStore(repository))

    return build
