"""The golden files, snapshots and cassettes that a patch rewrites or deletes."""

import json
from collections.abc import Set
from pathlib import PurePosixPath
from typing import NamedTuple

from auditor.collect.same_settings import says_the_same
from auditor.collect.suite import Suite
from auditor.collect.table_files import gained_entries, read_table
from auditor.errors import AuditError
from auditor.survival.clipping import first_difference
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.survival.versions import only_follows_release
from auditor.survival.word_edits import WordEdit, word_edit
from auditor.syntax.encoding import digest
from auditor.syntax.excerpts import Excerpt

_MAX_BYTES = 4 << 20
_PROSE = (".md", ".rst", ".lock", ".pyi", ".typed")
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")


class FileVersions(NamedTuple):
    old: bytes
    new: bytes


def edited_data(base: Suite, head: Suite, changed: Set[str]) -> list[str]:
    edited = [path for path in sorted(changed) if _is_test_data(base, path) and not _is_equivalent(base, head, path)]
    if not edited or any(side.project.role(path) == "production" for side in (base, head) for path in changed):
        return edited  # The file may be the new code's expected output, comments and all.
    return [path for path in edited if not says_the_same(base.tree, head.tree, path)]


def data_loss(base: Suite, head: Suite, path: str) -> Loss:
    """For no test as yet."""
    before, after = _texts(read_versions(base, head, path)) or ("", "")
    folder = f"{PurePosixPath(path).parent}/"  # Files that are deleted from one folder have one cause.
    return Loss(
        reason=Reason.DATA_CHANGED,
        tests=(),
        path=path,
        qualname="",
        detail=wording(Reason.DATA_CHANGED, path, "rewrites" if path in head.tree.files else "deletes"),
        verbatim=first_difference(Excerpt(1, before), Excerpt(1, after)),
        words=word_edit(before, after) if path in head.tree.files else WordEdit(frozenset([folder]), frozenset()),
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
    versions = read_versions(base, head, path)
    if (texts := _texts(versions)) and only_follows_release(base.project, head.project, *texts):
        return True
    if versions is None or not path.endswith(".json"):
        return False
    try:
        old, new = (json.dumps(json.loads(content), sort_keys=True) for content in versions)
    except (ValueError, RecursionError):
        return False
    return old == new


def _texts(versions: FileVersions | None) -> tuple[str, str] | None:
    """None unless both versions are text."""
    if versions is None or any(b"\0" in content for content in versions):
        return None
    old, new = (content.decode(errors="replace").replace("\r\n", "\n") for content in versions)
    return old, new
