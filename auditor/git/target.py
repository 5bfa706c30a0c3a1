"""Finding the branch that a patch would land on, when `--base` doesn't say."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from auditor.errors import AuditError
from auditor.git.command import text
from auditor.git.repository import Repository

T = TypeVar("T")

_USUAL_NAMES = ("main", "master", "trunk")


class _MergeGroup(Struct):
    base_sha: str = ""


class _Project(Struct):
    default_branch: str = ""


class _Base(Struct):
    ref: str = ""


class _PullRequest(Struct):
    base: _Base = msgspec.field(default_factory=_Base)


class _GitHubEvent(Struct):
    ref: str | None = None
    before: str = ""
    pull_request: _PullRequest = msgspec.field(default_factory=_PullRequest)
    merge_group: _MergeGroup = msgspec.field(default_factory=_MergeGroup)
    repository: _Project = msgspec.field(default_factory=_Project)


def find_target(repo: Repository) -> str:
    """A name for the target. Once CI names one, no other branch may stand in for it."""
    if named := _github_targets() or _gitlab_targets():
        return next((name for name in named if repo.find(name)), named[0])
    return _default_branch(repo)


def synthetic_merge() -> str | None:
    """The merge commit that CI made to test a pull request. Nobody wrote it."""
    if os.environ.get("GITHUB_REF", "").startswith("refs/pull/") and os.environ["GITHUB_REF"].endswith("/merge"):
        return os.environ.get("GITHUB_SHA")
    if os.environ.get("CI_MERGE_REQUEST_EVENT_TYPE") in ("merged_result", "merge_train"):
        return os.environ.get("CI_COMMIT_SHA")
    return None


def github_event(kind: type[T]) -> T | None:
    """The parts of the event that `kind` describes, or None outside GitHub Actions."""
    if not (path := os.environ.get("GITHUB_EVENT_PATH")):
        return None
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        remedy = "Unset GITHUB_EVENT_PATH outside GitHub Actions."
        raise AuditError(f"GitHub's event file can't be read: {error}.", remedy) from error


def _github_targets() -> list[str]:
    # The event's base.sha can be stale, so a pull request goes by the branch's name.
    if branch := os.environ.get("GITHUB_BASE_REF"):
        return _branch(branch)
    event = github_event(_GitHubEvent) or _GitHubEvent()
    if event.pull_request.base.ref:  # A review's event sets no GITHUB_BASE_REF.
        return _branch(event.pull_request.base.ref)
    if event.merge_group.base_sha:
        return [event.merge_group.base_sha]
    return _push_targets((event.ref or "").removeprefix("refs/heads/"), event.repository.default_branch, event.before)


def _gitlab_targets() -> list[str]:
    branch = os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    # A merge request's pipeline doesn't fetch the target branch, but its history holds these commits.
    commits = [os.environ.get(f"CI_MERGE_REQUEST_{name}_SHA", "") for name in ("TARGET_BRANCH", "DIFF_BASE")]
    named = list(filter(None, commits))
    if branch:
        return [*_branch(branch), *named]
    if named:
        return named
    push = ("CI_COMMIT_BRANCH", "CI_DEFAULT_BRANCH", "CI_COMMIT_BEFORE_SHA")
    return _push_targets(*(os.environ.get(name, "") for name in push))


def _push_targets(pushed: str, default: str, before: str) -> list[str]:
    """A push to the default branch is judged against what was there before it."""
    if not default:
        return []
    return [before] if pushed == default and before.strip("0") else _branch(default)


def _branch(name: str) -> list[str]:
    return [f"refs/remotes/origin/{name}", f"refs/heads/{name}"]


def _default_branch(repo: Repository) -> str:
    patterns = ("refs/heads", *(f"refs/remotes/{remote}" for remote in ("upstream", "origin")))
    listing = text(repo.git("for-each-ref", "--format=%(refname) %(symref)", *patterns))
    refs = dict(line.split(" ") for line in listing.split("\n")[:-1])
    candidates = [refs.get(f"refs/remotes/{remote}/HEAD", "") for remote in ("upstream", "origin")]
    candidates += [f"{folder}/{name}" for folder in ("refs/remotes/origin", "refs/heads") for name in _USUAL_NAMES]
    if repo.root is None:
        candidates.insert(0, text(repo.attempt("symbolic-ref", "--quiet", "HEAD").output).strip())
    if len(refs) == 1:
        candidates += refs
    for name in candidates:
        if name in refs:
            return name
    raise AuditError(
        "The target branch is not known: there is no origin/HEAD, main, master or trunk.",
        "Name it with `--base`, or run `git remote set-head origin --auto`.",
    )
