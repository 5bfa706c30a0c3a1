"""The three trees of an audit: the target's tip, the merge base and the patch's head."""

import re

from msgspec import Struct

from auditor.errors import AuditError
from auditor.git.commits import Commit
from auditor.git.failures import ShallowHistory
from auditor.git.repository import Repository
from auditor.git.target import find_target, synthetic_merge
from auditor.git.tree import Tree


class Revisions(Struct):
    target_name: str
    target: Tree  # where the rules are read
    base: Tree  # where the diff starts
    head: Tree
    head_commit: str  # under any uncommitted work; "" before a repository's first commit
    commits: list[Commit]  # the patch's own, newest first
    uncommitted: bool


def find_revisions(repo: Repository, base: str | None, head: str | None, staged: bool = False) -> Revisions:
    """With no `head`, the patch ends at the work tree, or at the index if `staged`."""
    if head is None and repo.find("HEAD") is None:
        if not staged:
            raise AuditError("This branch has no commits yet.", "Commit something, or name a commit with `--head`.")
        return Revisions("", repo.empty_tree(), repo.empty_tree(), repo.index_tree(), "", [], True)
    target_name = base or find_target(repo)
    target, head_commit = repo.resolve(target_name), repo.resolve(head or "HEAD")
    target_name = re.sub("^refs/(heads|remotes)/", "", target_name)
    includes_uncommitted = head is None and (staged or repo.root is not None)
    tips = [head_commit]
    if (
        includes_uncommitted
    ):  # In the middle of a merge, the other branch's changes are already in the index and the work tree.
        tips += _merge_heads(repo)
    fork = _merge_base(repo, target_name, target, tips)
    commits = [commit for commit in repo.commits(*tips, f"^{target}") if commit.id != synthetic_merge()]
    if any(commit.id in repo.shallow for commit in commits):
        raise ShallowHistory("some of the patch's commits are missing")
    head_tree = committed = repo.tree(head_commit)
    if includes_uncommitted:
        edited = repo.index_tree() if staged else repo.work_tree()
        if edited.changes(committed) or edited.submodule_changes(committed):
            head_tree = edited
    uncommitted = head_tree is not committed
    return Revisions(target_name, repo.tree(target), repo.tree(fork), head_tree, head_commit, commits, uncommitted)


def _merge_heads(repo: Repository) -> list[str]:
    listing = repo.git_dir / "MERGE_HEAD"
    return [repo.resolve(name) for name in listing.read_text().split()] if listing.exists() else []


def _merge_base(repo: Repository, target_name: str, target: str, tips: list[str]) -> str:
    if fork := repo.attempt("merge-base", target, *tips).output.strip():
        return fork.decode()
    if repo.shallow:
        raise ShallowHistory(f"the point where the patch left {target_name} is missing")
    raise AuditError(f"The patch shares no history with {target_name}.", "Name its real target with `--base`.")
