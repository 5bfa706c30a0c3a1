"""Ledgers kept where the patch's author can't see them: in a folder outside the repository, or on a git ref."""

import os
from collections.abc import Container
from pathlib import Path
from typing import Protocol

from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.tree import REGULAR, SYMLINK, Tree
from auditor.records.paths import leaves_root, plain_path
from auditor.records.reading import MAX_BYTES

_CHECK_FOLDER = "Check the folder given to --ledgers."


class Files(Protocol):
    """The part of a git tree that records need, which a folder can offer too."""

    @property
    def files(self) -> Container[str]: ...
    def mode(self, path: str) -> str: ...
    def read(self, path: str) -> bytes: ...
    def under(self, folder: str) -> list[str]: ...


class Folder:
    """A ledger folder on disk. A path in its ledgers starts inside the folder, or else beside it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def files(self) -> Container[str]:
        return self

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and _is_file(self._locate(path))

    def root_of(self, path: str) -> Path:
        """The folder that `path` starts from."""
        return self.folder if os.path.lexists(self.folder / path) else self.folder.parent

    def mode(self, path: str) -> str:
        return SYMLINK if self._locate(path).is_symlink() else REGULAR

    def read(self, path: str) -> bytes:
        file = self._locate(path)
        try:
            return os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
        except OSError as error:
            raise AuditError(f"Can't read {file}: {error.strerror}.", _CHECK_FOLDER) from error

    def under(self, folder: str) -> list[str]:
        root = self.root_of(folder)
        found = () if leaves_root(folder) else (root / folder).rglob("*")
        return sorted(file.relative_to(root).as_posix() for file in found if _is_file(file))

    def ledgers(self) -> dict[str, bytes]:
        """Each ledger's bytes, by a path that says nothing of where the folder is kept."""
        found = {}
        try:
            for file in sorted(self.folder.iterdir()):
                if is_ledger_name(file.name) and file.is_file():
                    with file.open("rb") as stream:
                        found[f"{self.folder.name}/{file.name}"] = stream.read(MAX_BYTES + 1)
        except OSError as error:
            raise AuditError(f"Can't read {error.filename}: {error.strerror}.", _CHECK_FOLDER) from error
        return found

    def _locate(self, path: str) -> Path:
        return self.root_of(path) / path


def _is_file(file: Path) -> bool:
    return os.path.islink(file) or os.path.isfile(file)


def is_ledger_name(name: str) -> bool:
    return name.lower().endswith(".json") and "/" not in name


def find_ledgers(
    repo: Repository, target: Tree, default_folder: str, option: str | None
) -> tuple[Tree | Folder | None, str]:
    """Where `--ledgers` points: the held-out place, or None for the repository itself, and the folder's name.

    The disk comes last, or a patch could switch off a ref's ledgers by adding a folder of the same name.
    """
    if option is None:
        return None, default_folder
    if not leaves_root(option) and target.under(plain_path(option)):
        return None, plain_path(option)
    revision, _, folder = option.partition(":")
    if revision and (commit := repo.find(revision)):
        held_out, folder = repo.tree(commit), plain_path(folder or default_folder)
        if not held_out.under(folder):
            raise AuditError(f"{revision} has no folder {folder}.", "Name its ledgers' folder: --ledgers REF:FOLDER.")
        return held_out, folder
    if not os.path.isdir(option):
        remedy = "Give a folder, or a ref that has been fetched, as REF or REF:FOLDER."
        raise AuditError(f"--ledgers {option} is neither a folder nor a git ref.", remedy)
    root, on_disk = repo.root, Path(option).resolve()
    # A folder or link in the work tree is the patch's to edit, so it is read from the target like any other.
    for spelling in (Path(os.path.abspath(option)), on_disk):
        if root is not None and spelling.is_relative_to(root):
            return None, spelling.relative_to(root).as_posix()
    return Folder(on_disk), on_disk.name
