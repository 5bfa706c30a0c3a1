"""The tests that a plugin would find a snapshot or cassette for, by the file's name alone."""

import re
from pathlib import PurePosixPath

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival.data_edits import FileVersions, read_versions
from auditor.survival.located_check import name_of

GENERIC_NAMES = frozenset({"", "test", "tests", "testing"})
_AMBER_ENTRY = re.compile(rb"^# name: (.*?)(?:\[.*\]|\.\d+)?\r?$", re.MULTILINE)


def snapshot_owners(base: Suite, head: Suite, path: str) -> list[Test] | None:
    """None if the file isn't named after any test."""
    parts = re.split(r"[/.]", re.sub(r"\[.*\]", "", path))
    stems = {file: PurePosixPath(file).stem for file in base.test_files}
    named_files = {file for file, stem in stems.items() if stem in parts}
    nearest = {file for file in named_files if path.startswith(file.rpartition("/")[0])} or named_files
    tests = (test for file in sorted(nearest) for test in head.tests_in(file))
    candidates = [test for test in tests if test.id in base.tests and test.definition is not None]
    if path.endswith(".ambr"):
        edited = _edited_amber_entries(read_versions(base, head, path) or FileVersions(base.tree.read(path), b""))
        return [test for test in candidates if _amber_name(test) in edited]
    last_parts = set(parts[-3:]) - GENERIC_NAMES - set(stems.values())
    if not any(part.startswith("test") for part in last_parts):
        return None
    return [test for test in candidates if _is_named_in(test, parts)] or None


def _is_named_in(test: Test, parts: list[str]) -> bool:
    return any(re.match(rf"{name_of(test.id)}(__?[\d_].*)?$", part) for part in parts)


def _amber_name(test: Test) -> bytes:
    """Syrupy keeps a whole module's snapshots in one file, each under "Class.test"."""
    _, *names = test.id.split("::")
    return ".".join(names).encode()


def _edited_amber_entries(versions: FileVersions) -> set[bytes]:
    return {name for name, _ in _amber_entries(versions.old) - _amber_entries(versions.new)}


def _amber_entries(content: bytes) -> set[tuple[bytes, bytes]]:
    _, *pieces = _AMBER_ENTRY.split(content)
    return {(name, body.strip()) for name, body in zip(pieces[::2], pieces[1::2], strict=True)}
