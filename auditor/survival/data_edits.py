"""The golden files, snapshots and cassettes that a patch rewrites or deletes."""

import itertools
import json
from collections.abc import Set
from typing import NamedTuple

from auditor.collect.suite import Suite
from auditor.collect.table_files import gained_entries, read_table
from auditor.errors import AuditError
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.survival.term_diff import Quotes
from auditor.syntax.encoding import digest

_MAX_BYTES = 4 << 20
_MAX_QUOTED = 200  # characters
_PROSE = (".md", ".rst", ".lock", ".pyi", ".typed")
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")


class FileVersions(NamedTuple):
    old: bytes
    new: bytes


def edited_data(base: Suite, head: Suite, changed: Set[str]) -> list[str]:
    return [path for path in sorted(changed) if _is_test_data(base, path) and not _is_equivalent(base, head, path)]


def data_loss(base: Suite, head: Suite, path: str, test: str) -> Loss:
    quotes = _first_difference(read_versions(base, head, path))
    return Loss(
        reason=Reason.DATA_CHANGED,
        tests=(test,),
        path=path,
        qualname="",
        detail=wording(Reason.DATA_CHANGED, path, "rewrites" if path in head.tree.files else "deletes"),
        before=quotes.before,
        after=quotes.after,
        content=digest((base.tree.files[path], head.tree.files.get(path))),
    )


def read_versions(base: Suite, head: Suite, path: str) -> FileVersions | None:
    """None if the file is missing, unreadable or too big on either side."""
    try:
        for tree in (base.tree, head.tree):
            if path not in tree.files or tree.repo.size(tree.files[path]) > _MAX_BYTES:
                return None
        return FileVersions(base.tree.read(path), head.tree.read(path))
    except AuditError:
        return None


def only_gained_rows(base: Suite, head: Suite, path: str) -> bool:
    before, after = (read_table(side.tree, path) if path in side.tree.files else None for side in (base, head))
    if isinstance(before, dict) and isinstance(after, dict) and before == {key: after.get(key) for key in before}:
        return True
    return gained_entries(before, after)


def _is_test_data(base: Suite, path: str) -> bool:
    if path not in base.tree.files or path.endswith(".py") or base.project.role(path) == "production":
        return False
    if base.project.role(path) == "test":
        return not base.tests_in(path)
    # Elsewhere, docs and project settings are what such tests check, and not what they expect.
    is_setting = path.endswith(_SETTINGS) or ("/" not in path and path.endswith((".toml", ".cfg", ".ini")))
    return not (is_setting or path.endswith(_PROSE) or path.startswith((".", "doc/", "docs/", "examples/")))


def _is_equivalent(base: Suite, head: Suite, path: str) -> bool:
    if base.tree.files[path] == head.tree.files.get(path):
        return True
    versions = read_versions(base, head, path) if path.endswith(".json") else None
    if versions is None:
        return False
    try:
        old, new = (json.dumps(json.loads(content), sort_keys=True) for content in versions)
    except (ValueError, RecursionError):
        return False
    return old == new


def _first_difference(versions: FileVersions | None) -> Quotes:
    """The first line that differs, if both versions are text."""
    if versions is None or any(b"\0" in content for content in versions):
        return Quotes(None, None)
    old_lines, new_lines = (content.decode(errors="replace").splitlines() for content in versions)
    for old, new in itertools.zip_longest(old_lines, new_lines):
        if old != new:
            return Quotes(old and old[:_MAX_QUOTED], new and new[:_MAX_QUOTED])
    return Quotes(None, None)
