"""Ledgers kept where the patch's author can't see them: in a folder outside the repository, or on a git ref."""

import os
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from auditor.errors import AuditError
from auditor.records.paths import leaves_root, plain_path
from auditor.records.reading import MAX_BYTES

if TYPE_CHECKING:
    from auditor.git.tree import Tree

LINK_MODE = "120000"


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
        return LINK_MODE if self._locate(path).is_symlink() else "100644"

    def read(self, path: str) -> bytes:
        file = self._locate(path)
        try:
            return os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
        except OSError as error:
            raise AuditError(f"Can't read {file}: {error.strerror}.", "Check the folder given to --ledgers.") from error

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
            remedy = "Check the folder given to --ledgers."
            raise AuditError(f"Can't read {error.filename}: {error.strerror}.", remedy) from error
        return found

    def _locate(self, path: str) -> Path:
        return self.root_of(path) / path


def _is_file(file: Path) -> bool:
    return os.path.islink(file) or os.path.isfile(file)


def is_ledger_name(name: str) -> bool:
    return name.lower().endswith(".json") and "/" not in name


def find_ledgers(tree: "Tree", default_folder: str, option: str | None) -> "tuple[Tree | Folder | None, str]":
    """Where `--ledgers` points: the held-out place, or None for the repository itself, and the folder's name."""
    if option is None:
        return None, default_folder
    root = tree.repo.root
    inside = plain_path(option)
    if not leaves_root(inside) and tree.under(inside):
        return None, inside
    on_disk = Path(option).resolve()
    if os.path.isdir(on_disk):
        # A folder in the work tree is the patch's to edit, so it is read from the target like any other.
        if root is not None and on_disk.is_relative_to(root.resolve()):
            return None, on_disk.relative_to(root.resolve()).as_posix()
        return Folder(on_disk), on_disk.name
    revision, _, folder = option.partition(":")
    try:
        held_out = tree.repo.tree(tree.repo.resolve(revision))
    except AuditError as error:
        remedy = "Give a folder, or a ref that has been fetched, as REF or REF:FOLDER."
        raise AuditError(f"--ledgers {option} is neither a folder nor a git ref.", remedy) from error
    folder = plain_path(folder or default_folder)
    if not held_out.under(folder):
        raise AuditError(f"{revision} has no folder {folder}.", "Name the ledgers' folder, as --ledgers REF:FOLDER.")
    return held_out, folder
