"""Name a test's case as the auditor does."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path

from .channel import portable

_XDIST_GROUP = re.compile(r"@[^\]]*$")  # which `--dist loadgroup` appends

_root = Path()


def set_root(root: Path) -> None:
    global _root
    _root = root


def case_id(node_id: str) -> str:
    """The node id from the top of the repository, wherever pytest's rootdir is."""
    path, separator, names = node_id.partition("::")
    return _from_top(_root, path) + separator + portable(_XDIST_GROUP.sub("", names))


@functools.cache
def _from_top(root: Path, path: str) -> str:
    return portable(os.path.normpath(root / path))


def without_parameters(case: str) -> str:
    path, separator, names = case.partition("::")
    return path + separator + names.partition("[")[0]


def holders(case: str) -> list[str]:
    """The test, its classes, its file and its folders, innermost first."""
    test = without_parameters(case)
    return [test, *(test[: boundary.start()] for boundary in reversed(list(re.finditer("::|/", test))))]


def is_among(case: str, names: set[str]) -> bool:
    return bool(names) and not names.isdisjoint(holders(case))
