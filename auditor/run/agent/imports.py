"""Make the project's modules come from the tree under test, however it is installed, and confirm that they did."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from .channel import emit, job

_TREE = job["tree"] + "/"
BOOT = os.path.dirname(os.path.dirname(__file__))
_HOMES = job["homes"]
_INSIDE = tuple(name + "." for name in _HOMES)
_seen: set[str] = set()
_count = 0


def is_in_tree(path: str) -> bool:
    return (os.path.abspath(path) + "/").startswith(_TREE)


class TreeFinder:
    """Goes before the finders of editable installs, which would answer with the user's checkout."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _HOMES and not name.startswith(_INSIDE):
            return None
        usual = PathFinder.find_spec(name, path)
        if usual and (name not in _HOMES or (usual.origin and is_in_tree(usual.origin))):
            return usual
        pinned = PathFinder.find_spec(name, _HOMES.get(name, []))
        if pinned:
            return pinned
        # The tree lacks it, so an installed copy must not fill the gap.
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            found = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if found and found.has_location and not is_in_tree(found.origin or ""):
                raise ModuleNotFoundError(f"No module named {name!r} in the tree under test", name=name)
        return None


def pin() -> None:
    sys.meta_path.insert(0, TreeFinder())
    # Before anything installed, and after the standard library.
    installed = (index for index, entry in enumerate(sys.path) if "-packages" in entry and entry != BOOT)
    place = next(installed, len(sys.path))
    sys.path[place:place] = job["roots"]


def confirm(thorough: bool = False) -> None:
    """Report the suspect modules among those imported since the last call."""
    global _count
    if len(sys.modules) == _count and not thorough:
        return
    _count = len(sys.modules)
    fresh = sys.modules.keys() - _seen
    _seen.update(fresh)
    files = {name: file for name in fresh if (file := _file_of(sys.modules.get(name)))}
    strays = {}
    for name, file in files.items():
        is_ours = name in _HOMES or name.startswith(_INSIDE)
        if is_ours or file.startswith(job["checkout"]):
            real = os.path.realpath(file)
            if not is_in_tree(real):
                strays[name] = (real, is_ours)
    clients = sorted(fresh.intersection(job["clients"]))
    if strays or clients:
        emit("imported", strays=strays, clients=clients)


def _file_of(module: object) -> str | None:
    # An ordinary look-up would wake lazy modules.
    try:
        file = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None
    return file if isinstance(file, str) else None
