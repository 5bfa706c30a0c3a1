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
        if {entry.path for entry in repo.diff(parent, commit) if counts(entry.path)} == undone.keys():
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
    oldest = repo.find(f"{base}~{SEARCHED_CHANGES}")
    for commit_id in repo.git(
        "rev-list", "--first-parent", base, *([f"^{oldest}"] if oldest else []), "--", path
    ).split():
        if parent := repo.find(f"{commit_id.decode()}^"):
            yield commit_id.decode(), parent


def _same_edit(repo: Repository, one: Edit, other: Edit) -> bool:
    """Later changes may have edited other lines of the file, so the blobs need not match."""
    if one == other:
        return True
    try:
        contents = [repo.read(blob) for blob in (*one, *other) if blob]
    except MissingObject:
        return False
    # Counting characters rules out nearly every candidate, for much less than two diffs cost.
    sizes = [len(content.translate(None, _WHITESPACE)) for content in contents]
    if len(sizes) < 4 or sizes[1] - sizes[0] != sizes[3] - sizes[2]:
        return False
    texts = [content.splitlines() for content in contents]
    return max(map(len, texts)) <= _LONGEST_FILE and _hunks(texts[0], texts[1]) == _hunks(texts[2], texts[3])


def _hunks(before: list[bytes], after: list[bytes]) -> list[tuple[list[bytes], list[bytes]]]:
    """The lines removed and added. Blank ones are left out, since a diff may align them either way."""
    before, after = ([line for line in lines if line.strip()] for lines in (before, after))
    edits = SequenceMatcher(None, before, after).get_opcodes()
    return [
        (before[start:end], after[new_start:new_end]) for tag, start, end, new_start, new_end in edits if tag != "equal"
    ]
