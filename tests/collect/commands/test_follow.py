"""A job that was followed in one tree is followed again in another only if it would read something else there."""

import pytest

from auditor.collect.commands.follow import Follower
from auditor.git.repository import Repository
from auditor.syntax.store import SyntaxStore

WORKFLOW = ".github/workflows/ci.yml"


def workflow(script, on="pull_request"):
    return f"on: {on}\njobs:\n  test:\n    steps:\n      - run: {script}\n"


def commands(repository, store, revision, code=()):
    return Follower(repository.tree(revision), store, code).in_file(WORKFLOW)[""]


@pytest.mark.parametrize(
    ("script", "before", "after"),
    [
        ("make test", {"Makefile": "test:\n\tpytest\n"}, {"Makefile": "test:\n\tpytest -k fast\n"}),
        ("make test", {"Makefile": "test:\n\tpytest\n"}, {"GNUmakefile": "test:\n\tpytest -k fast\n"}),
        ("tox -e py", {"tox.ini": "[testenv]\ncommands = pytest\n"}, {"tox.ini": "[testenv]\ncommands = pytest -x\n"}),
        ("./test.sh", {"README": ""}, {"test.sh": "pytest\n"}),
        ("./test.sh", {"test.sh": "./inner.sh\n", "inner.sh": "pytest\n"}, {"inner.sh": "pytest || true\n"}),
    ],
)
def test_an_unedited_job_sees_an_edit_to_what_it_calls(repo, script, before, after):
    repo.commit({WORKFLOW: workflow(script), **before})
    repo.commit(after)
    repository = Repository.open(repo.path)
    store = SyntaxStore(repository)

    old, new = (commands(repository, store, revision) for revision in ("HEAD^", "HEAD"))

    assert old != new
    assert new == commands(repository, SyntaxStore(repository), "HEAD")


@pytest.mark.parametrize(
    "text", [workflow("rm -r shop && pytest"), workflow("pytest", on="{pull_request: {paths-ignore: [shop/**]}}")]
)
def test_an_unedited_job_sees_that_the_code_has_moved(repo, text):
    repo.commit({WORKFLOW: text})
    repository = Repository.open(repo.path)
    store = SyntaxStore(repository)

    (elsewhere,) = commands(repository, store, "HEAD", code=("store/book.py",))
    (in_shop,) = commands(repository, store, "HEAD", code=("shop/book.py",))

    assert not elsewhere.conditions
    assert in_shop.conditions


def test_a_job_that_reads_the_same_is_not_followed_again(repo):
    repo.commit({WORKFLOW: workflow("make test"), "Makefile": "test:\n\tpytest\n"})
    repo.commit({"tox.ini": "[testenv]\ncommands = pytest\n"})
    repository = Repository.open(repo.path)
    store = SyntaxStore(repository)

    (old,), (new,) = (commands(repository, store, revision) for revision in ("HEAD^", "HEAD"))

    assert old is new
