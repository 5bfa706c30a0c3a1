"""The index and the work tree as edits to HEAD, read without writing an object or running a filter."""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.errors import AuditError
from auditor.git.command import text
from auditor.git.failures import MissingObject
from auditor.git.lfs import pointed_digest
from auditor.git.tree import ABSENT, EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Entry, Tree, parse_diff

if TYPE_CHECKING:
    from auditor.git.repository import Repository

_LARGEST_TEXT = 64 * 2**20  # A larger file is hashed as a stream, with its line ends as they are.


class WorkFile(Struct, frozen=True):
    """Where to find a blob that git doesn't have yet."""

    location: Path
    size: int
    convert_line_ends: bool = False

    def read(self, repo: "Repository", blob: str) -> bytes:
        content = _content(self.location)
        if self.convert_line_ends:
            content = content.replace(b"\r\n", b"\n")
        if repo.object_id(content) != blob:
            raise AuditError(f"{self.location} changed during the audit.", "Run it again.")
        return content


def staged_entries(repo: "Repository", head: Tree) -> Iterator[Entry]:
    output = _diff_index(repo, head, _without_filters(repo), "--cached", "--ita-invisible-in-index")
    for path, mode, blob, status in parse_diff(output):
        if status == "U":
            raise AuditError(f"{text(path)} has an unresolved conflict.", "Resolve it, and `git add` the file.")
        yield Entry(text(path), mode, blob)


def work_entries(repo: "Repository", head: Tree, work_files: dict[str, WorkFile]) -> Iterator[Entry]:
    """Tracked and untracked edits. `work_files` learns where their content is."""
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
                work_files[blob] = source
            yield Entry(name, mode, blob)


def identify(repo: "Repository", location: Path) -> tuple[str, WorkFile]:
    """The blob id of a file's bytes as they are."""
    size = location.lstat().st_size
    if size > _LARGEST_TEXT:
        return _stream_digest(location, repo.algorithm, b"blob %d\0" % size), WorkFile(location, size)
    return repo.object_id(_content(location)), WorkFile(location, size)


def _without_filters(repo: "Repository") -> dict[str, str]:
    """Variables that switch off each configured filter, since the audited .gitattributes chooses which ones run."""
    names = repo.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.").output.split(b"\0")[:-1]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(names))}
    for number, name in enumerate(names, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": os.fsdecode(name), f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


def _diff_index(repo: "Repository", head: Tree, settings: dict[str, str], *options: str) -> bytes:
    against = head.commit or repo.object_id(b"", "tree")
    # "dirty" still shows a submodule that moved, without running `git status` inside it.
    fixed = ("--raw", "-z", "--no-renames", "--ignore-submodules=dirty")
    return repo.git("diff-index", *fixed, *options, against, "--", env=settings)


def _untracked(repo: "Repository") -> Iterator[tuple[bytes, str, str, str]]:
    """Untracked files, but for the bytecode and virtual environments that nobody means to commit."""
    paths = repo.git("ls-files", "-z", "--others", "--exclude-standard", "--exclude=__pycache__/").split(b"\0")[:-1]
    environments = tuple(path.removesuffix(b"pyvenv.cfg") for path in paths if path.endswith(b"/pyvenv.cfg"))
    for path in paths:
        if not path.endswith(b"/") and not path.startswith(environments):  # "/" ends another repository's name.
            mode = Path(repo.root or "", os.fsdecode(path)).lstat().st_mode
            yield path, SYMLINK if stat.S_ISLNK(mode) else EXECUTABLE if mode & stat.S_IXUSR else REGULAR, "", "A"


def _as_added(
    repo: "Repository", location: Path, committed: str | None, settings: dict[str, str]
) -> tuple[str, WorkFile]:
    """The blob that `git add` would make of a file."""
    blob, source = identify(repo, location)
    if committed and (blob == committed or (not location.is_symlink() and _is_stored(repo, location, committed))):
        return committed, source
    if source.size <= _LARGEST_TEXT and b"\r\n" in (content := _content(location)):
        converted = content.replace(b"\r\n", b"\n")
        by_git = text(repo.attempt("hash-object", "--", str(location), env=settings).output).strip()
        if by_git == repo.object_id(converted):
            return by_git, WorkFile(location, len(converted), convert_line_ends=True)
    return blob, source


def _is_stored(repo: "Repository", location: Path, committed: str) -> bool:
    """Whether the committed blob is a Git LFS pointer to just this content."""
    try:
        digest = pointed_digest(repo, committed)
    except MissingObject:
        return False
    return digest is not None and digest == _stream_digest(location, "sha256")


def _stream_digest(location: Path, algorithm: str, header: bytes = b"") -> str:
    with location.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, header)).hexdigest()


def _content(location: Path) -> bytes:
    try:
        if location.is_symlink():
            return os.fsencode(os.readlink(location))
        if location.is_file():
            return location.read_bytes()
        reason = "it is not a regular file"
    except OSError as error:
        reason = str(error.strerror)
    raise AuditError(f"{location} can't be read: {reason}.", "Fix it, or audit only commits with `--head HEAD`.")
