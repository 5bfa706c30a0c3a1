import pytest
from support import Repo
from survival.edits import APP

from auditor.git.repository import Repository
from auditor.project.project import Project
from auditor.syntax.store import SyntaxStore


@pytest.fixture(scope="module")
def app_project(tmp_path_factory):
    """The small project, for what the matcher asks about its constants and classes."""
    repo = Repo(tmp_path_factory.mktemp("app"))
    commit = repo.commit({"app.py": APP})
    repository = Repository.open(repo.path)
    return Project(repository.tree(commit), SyntaxStore(repository))
