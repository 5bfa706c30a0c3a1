"""Keep what tests overwrite in the tree, so that each trial can start from the same files."""

from __future__ import annotations

import contextlib
import os
import shutil
from hashlib import sha256

from .channel import job

_FOLDER = job["tree"] + ".journal"


def keep(path: str) -> None:
    """Call this before `path` is made, changed or removed. Only its first state is kept."""
    entry = f"{_FOLDER}/{sha256(os.fsencode(path)).hexdigest()}"
    if os.path.lexists(entry):
        return
    os.makedirs(_FOLDER, exist_ok=True)
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.copytree(path, f"{entry}.kept", symlinks=True)
    elif os.path.lexists(path):
        shutil.copy2(path, f"{entry}.kept", follow_symlinks=False)
    os.symlink(path, entry)
    with open(f"{_FOLDER}/order", "a", encoding="ascii") as order:
        order.write(os.path.basename(entry) + "\n")


def has_entries() -> bool:
    return os.path.exists(f"{_FOLDER}/order")


def restore() -> None:
    """Undo the changes, the latest first."""
    with contextlib.suppress(FileNotFoundError), open(f"{_FOLDER}/order", encoding="ascii") as order:
        for name in reversed(order.read().split()):
            with contextlib.suppress(OSError):
                _restore(f"{_FOLDER}/{name}")
    shutil.rmtree(_FOLDER, ignore_errors=True)


def _restore(entry: str) -> None:
    path, kept = os.readlink(entry), f"{entry}.kept"
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.remove(path)
    if os.path.lexists(kept):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.rename(kept, path)
