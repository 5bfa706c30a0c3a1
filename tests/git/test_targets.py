"""With no `--base`, the target comes from CI's variables or the default branch."""

import json

import pytest
from support import Repo

from auditor.engine.sample import REFACTOR
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions


@pytest.fixture
def checkout(shop, tmp_path):
    """As CI leaves one: remote branches only, and a detached HEAD. `release` is one commit ahead of `main`."""
    shop.git("switch", "-q", "-c", "release")
    shop.commit({"VERSION": "1"})
    shop.patch(REFACTOR)
    clone = Repo(tmp_path / "checkout")
    clone.git("fetch", "-q", str(shop.path), "+refs/heads/*:refs/remotes/origin/*")
    clone.git("switch", "-q", "--detach", "origin/patch")
    clone.shas = shop.shas
    return clone


def revisions(repo, monkeypatch, event=None, **variables):
    if event:
        path = repo.path.parent / "event.json"
        path.write_text(json.dumps(event))
        variables["GITHUB_EVENT_PATH"] = str(path)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return find_revisions(Repository.open(repo.path), None, None)


@pytest.mark.parametrize("name", ["main", "master", "trunk"])
def test_a_usual_local_branch(shop, monkeypatch, name):
    shop.git("branch", "-M", name)
    shop.patch(REFACTOR)
    assert revisions(shop, monkeypatch).target_name == name


def test_the_remotes_default_branch_wins(checkout, monkeypatch):
    assert revisions(checkout, monkeypatch).target_name == "origin/main"
    checkout.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release")
    assert revisions(checkout, monkeypatch).target_name == "origin/release"


def test_a_bare_name_finds_the_remote_branch(checkout):
    assert Repository.open(checkout.path).resolve("release") == checkout.shas[1]


def test_no_guess_is_made_between_unusual_names(shop, monkeypatch):
    shop.git("branch", "-M", "develop")
    assert revisions(shop, monkeypatch).target_name == "develop"
    shop.patch(REFACTOR)
    with pytest.raises(AuditError, match="--base"):
        revisions(shop, monkeypatch)


def test_a_github_pull_request_goes_by_branch_and_drops_the_synthetic_merge(checkout, monkeypatch):
    checkout.git("switch", "-q", "--detach", "origin/release")
    checkout.git("merge", "-q", "--no-ff", "origin/patch")
    stale = {"pull_request": {"base": {"sha": checkout.shas[0]}}}
    variables = {"GITHUB_BASE_REF": "release", "GITHUB_REF": "refs/pull/7/merge"}
    found = revisions(checkout, monkeypatch, stale, GITHUB_SHA=checkout.git("rev-parse", "HEAD"), **variables)
    assert found.base.commit == checkout.shas[1]
    assert [commit.id for commit in found.commits] == [checkout.shas[2]]


def test_a_target_that_ci_names_has_no_stand_in(checkout, monkeypatch):
    with pytest.raises(AuditError, match="origin/unfetched"):
        revisions(checkout, monkeypatch, GITHUB_BASE_REF="unfetched")


def test_a_github_merge_group(checkout, monkeypatch):
    event = {"merge_group": {"base_sha": checkout.shas[1]}}
    assert revisions(checkout, monkeypatch, event, GITHUB_BASE_REF="").target.commit == checkout.shas[1]


@pytest.mark.parametrize(("branch", "target"), [("main", 1), ("patch", 0)])
def test_a_github_push(checkout, monkeypatch, branch, target):
    event = {"ref": f"refs/heads/{branch}", "before": checkout.shas[1], "repository": {"default_branch": "main"}}
    assert revisions(checkout, monkeypatch, event).target.commit == checkout.shas[target]


@pytest.mark.parametrize(("branch", "target"), [("release", 1), ("unfetched", 0)])
def test_a_gitlab_merge_request_prefers_the_targets_tip(checkout, monkeypatch, branch, target):
    variables = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": branch, "CI_MERGE_REQUEST_DIFF_BASE_SHA": checkout.shas[0]}
    assert revisions(checkout, monkeypatch, **variables).target.commit == checkout.shas[target]


def test_a_first_push_to_gitlab_has_no_commit_before_it(checkout, monkeypatch):
    variables = {"CI_COMMIT_BRANCH": "release", "CI_DEFAULT_BRANCH": "release", "CI_COMMIT_BEFORE_SHA": "0" * 40}
    assert revisions(checkout, monkeypatch, **variables).target_name == "origin/release"
