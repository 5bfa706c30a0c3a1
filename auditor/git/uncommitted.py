"""The index and the work tree as edits to HEAD, read without writing an object or running a filter."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from auditor.errors import AuditError
from auditor.git.command import text
from auditor.git.database import ObjectDatabase
from auditor.git.failures import MissingObject
from auditor.git.lfs import pointed_digest
from auditor.git.tree import ABSENT, EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Entry, Tree, parse_diff
from auditor.git.work_files import LARGEST_TEXT, WorkFile, identify, read_content, stream_digest


def staged_entries(repo: ObjectDatabase, head: Tree) -> Iterator[Entry]:
    output = _diff_index(repo, head, _without_filters(repo), "--cached", "--ita-invisible-in-index")
    for path, mode, blob, status in parse_diff(output):
        if status == "U":
            raise AuditError(f"{text(path)} has an unresolved conflict.", "Resolve it, and `git add` the file.")
        yield Entry(text(path), mode, blob)


def work_entries(repo: ObjectDatabase, head: Tree) -> Iterator[Entry]:
    """Tracked and untracked edits. Their content can then be read from `repo`."""
    settings = _without_filters(repo)
    for path, mode, blob, _ in (*parse_diff(_diff_index(repo, head, settings)), *_untracked(repo)):
        name = text(path)
        location = Path(repo.root or "", os.fsdecode(path))
        if blob.strip("0") or mode == ABSENT:
            yield Entry(name, mode, blob)
        elif mode == SUBMODULE:
            yield Entry(name, mode, text(repo.attempt("-C", str(location), "rev-parse", "HEAD").output).strip())
        else:
            committed = head.files.get(name)
            blob, source = _as_added(repo, location, committed, settings)
            if blob != committed:
                repo.work_files[blob] = source
            yield Entry(name, mode, blob)


def _without_filters(repo: ObjectDatabase) -> dict[str, str]:
    """Variables that switch off each configured filter, since the audited .gitattributes chooses which ones run."""
    names = repo.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.").output.split(b"\0")[:-1]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(names))}
    for number, name in enumerate(names, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": os.fsdecode(name), f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


def _diff_index(repo: ObjectDatabase, head: Tree, settings: dict[str, str], *options: str) -> bytes:
    against = head.commit or repo.object_id(b"", "tree")
    # "dirty" still shows a submodule that moved, without running `git status` inside it.
    fixed = ("--raw", "-z", "--no-renames", "--ignore-submodules=dirty")
    return repo.git("diff-index", *fixed, *options, against, "--", env=settings)


def _untracked(repo: ObjectDatabase) -> Iterator[tuple[bytes, str, str, str]]:
    """Untracked files, but for the bytecode and virtual environments that nobody means to commit."""
    paths = repo.git("ls-files", "-z", "--others", "--exclude-standard", "--exclude=__pycache__/").split(b"\0")[:-1]
    environments = tuple(path.removesuffix(b"pyvenv.cfg") for path in paths if path.endswith(b"/pyvenv.cfg"))
    for path in paths:
        if not path.endswith(b"/") and not path.startswith(environments):  # "/" ends another repository's name.
            yield path, _git_mode(Path(repo.root or "", os.fsdecode(path))), "", "A"


def _git_mode(location: Path) -> str:
    mode = location.lstat().st_mode
    if stat.S_ISLNK(mode):
        return SYMLINK
    return EXECUTABLE if mode & stat.S_IXUSR else REGULAR


def _as_added(
    repo: ObjectDatabase, location: Path, committed: str | None, settings: dict[str, str]
) -> tuple[str, WorkFile]:
    """The blob that `git add` would make of a file."""
    blob, source = identify(location, repo.algorithm)
    if committed and (blob == committed or (not location.is_symlink() and _is_stored(repo, location, committed))):
        return committed, source
    if source.size <= LARGEST_TEXT and b"\r\n" in (content := read_content(location)):
        converted = content.replace(b"\r\n", b"\n")
        by_git = text(repo.attempt("hash-object", "--", str(location), env=settings).output).strip()
        if by_git == repo.object_id(converted):
            return by_git, WorkFile(location, len(converted), convert_line_ends=True)
    return blob, source


def _is_stored(repo: ObjectDatabase, location: Path, committed: str) -> bool:
    """Whether the committed blob is a Git LFS pointer to just this content."""
    try:
        digest = pointed_digest(repo, committed)
    except MissingObject:
        return False
    return digest is not None and digest == stream_digest(location, "sha256")
