"""The files of one revision, of the index or of the work tree."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from auditor.git.command import text
from auditor.git.database import ObjectDatabase

ABSENT = "000000"
REGULAR = "100644"
EXECUTABLE = "100755"
SYMLINK = "120000"
SUBMODULE = "160000"


class Entry(NamedTuple):
    path: str
    mode: str
    id: str


class Tree:
    def __init__(
        self,
        repo: ObjectDatabase,
        commit: str | None = None,
        entries: Iterable[Entry] = (),
        start: "Tree | None" = None,
    ) -> None:
        """`start` with `entries` laid over it. An ABSENT entry deletes."""
        files: dict[str, str] = dict(start.files) if start else {}
        submodules: dict[str, str] = dict(start.submodules) if start else {}
        modes: dict[str, str] = dict(start._modes) if start else {}
        for path, mode, object_id in entries:
            submodules.pop(path, None)
            modes.pop(path, None)
            if mode in (ABSENT, SUBMODULE):
                files.pop(path, None)
            else:
                files[path] = object_id
            if mode == SUBMODULE:
                submodules[path] = object_id
            elif mode in (EXECUTABLE, SYMLINK):
                modes[path] = mode
        self.repo = repo
        self.commit = commit
        # Sorted, so that nothing downstream depends on which tree this one was derived from.
        self._paths = sorted(files)
        self.files: Mapping[str, str] = files if list(files) == self._paths else dict(sorted(files.items()))
        self.submodules: Mapping[str, str] = submodules  # path -> commit id; their files are not in `files`
        self._modes: Mapping[str, str] = modes

    def mode(self, path: str) -> str:
        return self._modes.get(path, REGULAR)

    def read(self, path: str) -> bytes:
        return self.repo.read(self.files[path])

    def under(self, folder: str) -> list[str]:
        """The sorted paths at any depth below `folder`; "" is the root."""
        folder = folder.rstrip("/")
        if folder in ("", "."):
            return list(self._paths)
        # "0" is the character after "/".
        return self._paths[bisect_left(self._paths, folder + "/") : bisect_left(self._paths, folder + "0")]

    def ending_with(self, ending: str) -> list[str]:
        """The paths whose last parts are `ending`."""
        return [path for path in self._by_name.get(posixpath.basename(ending), ()) if f"/{path}".endswith(f"/{ending}")]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._paths:
            found.setdefault(posixpath.basename(path), []).append(path)
        return found

    def links(self) -> dict[str, str]:
        """Where each symbolic link leads, as a path from the root."""
        return {
            path: posixpath.normpath(posixpath.join(posixpath.dirname(path), text(self.read(path))))
            for path, mode in sorted(self._modes.items())
            if mode == SYMLINK
        }

    def changes(self, other: "Tree") -> frozenset[str]:
        """The files that were added or deleted, or differ in content or mode."""
        return _differing(self.files, other.files) | _differing(self._modes, other._modes)

    def submodule_changes(self, other: "Tree") -> frozenset[str]:
        return _differing(self.submodules, other.submodules)


def _differing(ours: Mapping[str, str], theirs: Mapping[str, str]) -> frozenset[str]:
    return frozenset(path for path, _ in ours.items() ^ theirs.items())


def parse_listing(output: bytes) -> Iterator[Entry]:
    """The entries that `git ls-tree -r -z` prints."""
    for record in text(output).split("\0")[:-1]:
        details, _, path = record.partition("\t")
        mode, _, object_id = details.split()
        yield Entry(path, mode, object_id)


def parse_diff(output: bytes) -> Iterator[tuple[bytes, str, str, str]]:
    """The raw path, new mode, new id and status of each change that `--raw -z --no-renames` prints."""
    fields = output.split(b"\0")
    for details, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, object_id, status = details.decode().split()
        yield path, mode, object_id, status
