"""Whether a patch exactly undoes a change on its target."""

import re
import string
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from auditor.git.failures import MissingObject
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions

SEARCHED_CHANGES = 300  # An older change is found only if the patch's message names it, as `git revert` does.
_LONGEST_FILE = 20_000  # lines; a longer file must return to its very blob
_WHITESPACE = string.whitespace.encode()

Edit = tuple[str | None, str | None]  # a file's blob before and after


def find_reverted(repo: Repository, revisions: Revisions, counts: Callable[[str], bool]) -> str | None:
    """The commit whose edits the patch undoes, no more and no less, in the files that `counts`."""
    base, head = revisions.base, revisions.head
    undone = {path: (head.files.get(path), base.files.get(path)) for path in head.changes(base) if counts(path)}
    if not undone or base.commit is None:
        return None
    for commit, parent in _candidates(repo, revisions, base.commit, min(undone)):
        paths = {entry.path for entry in repo.diff(parent, commit)}
        if paths >= undone.keys() and not any(map(counts, sorted(paths - undone.keys()))):
            before, after = repo.tree(parent).files, repo.tree(commit).files
            if all(_same_edit(repo, (before.get(path), after.get(path)), edit) for path, edit in undone.items()):
                return commit
    return None


def _candidates(repo: Repository, revisions: Revisions, base: str, path: str) -> Iterator[tuple[str, str]]:
    """Commits on the target, each with its first parent."""
    for commit in revisions.commits:
        for sha in re.findall(r"reverts commit ([0-9a-f]{7,64})", commit.message):
            named = repo.find_sha(sha)
            if named and (parent := repo.find(f"{named}^")) and not repo.commits("-n1", named, f"^{base}"):
                yield named, parent
    span = [base]
    if oldest := repo.find(f"{base}~{SEARCHED_CHANGES}"):
        span.append(f"^{oldest}")
    for commit_id in repo.answer("rev-list", "--first-parent", *span, "--", path).split():
        if parent := repo.find(f"{commit_id}^"):
            yield commit_id, parent


def _same_edit(repo: Repository, one: Edit, other: Edit) -> bool:
    """Later changes may have edited other lines of the file, so the blobs need not match."""
    if one == other:
        return True
    try:
        contents = [repo.read(blob) for blob in (*one, *other) if blob]
    except MissingObject:
        return False
    if len(contents) < len((*one, *other)):  # The file was added or deleted, so only the very same blobs would do.
        return False
    one_before, one_after, other_before, other_after = contents
    # Counting characters rules out nearly every candidate, for much less than two diffs cost.
    if _growth(one_before, one_after) != _growth(other_before, other_after):
        return False
    if any(len(content.splitlines()) > _LONGEST_FILE for content in contents):
        return False
    return _hunks(one_before, one_after) == _hunks(other_before, other_after)


def _growth(before: bytes, after: bytes) -> int:
    return len(after.translate(None, _WHITESPACE)) - len(before.translate(None, _WHITESPACE))


def _hunks(old: bytes, new: bytes) -> list[tuple[list[bytes], list[bytes]]]:
    """The lines removed and added. Blank ones are left out, since a diff may align them either way."""
    before, after = ([line for line in content.splitlines() if line.strip()] for content in (old, new))
    edits = SequenceMatcher(None, before, after).get_opcodes()
    return [
        (before[start:end], after[new_start:new_end]) for tag, start, end, new_start, new_end in edits if tag != "equal"
    ]
