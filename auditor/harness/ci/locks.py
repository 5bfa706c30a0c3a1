"""The packages that lock files pin, including those that only another package brings in."""

import re
from collections.abc import Iterable

from auditor.collect.suite import Suite
from auditor.errors import AuditError
from auditor.project.layout import file_name
from auditor.project.requirements import Requirement, normalise

_LOCK_FILE = re.compile(r"(uv|poetry|pdm|Pipfile)\.lock|pylock(\..+)?\.toml")
# The start of a package's entry, in TOML and in Pipenv's JSON.
_PACKAGE = re.compile(rb'\[\[packages?\]\]\s+name = "([^"]+)"|\n {8}"([\w.-]+)": \{')
_VERSIONED = re.compile(r'\[\[packages?\]\]\s+name = "([^"]+)"\s+version = "([^"]+)"')


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.fullmatch(file_name(path)) is not None


def locked_versions(suite: Suite, paths: Iterable[str]) -> list[Requirement]:
    """A package may be listed once for each of several Pythons."""
    entries = (entry for path in paths for entry in _VERSIONED.findall(suite.project.text(path)))
    return [Requirement(normalise(name), versions=f"=={version}") for name, version in entries]


def locked_names(suite: Suite, paths: Iterable[str]) -> set[str]:
    """A file that is missing or can't be read pins nothing."""
    names: set[str] = set()
    for path in filter(suite.tree.files.__contains__, paths):
        try:
            entries = _PACKAGE.findall(suite.tree.read(path))
        except AuditError:
            continue
        names.update(normalise((in_toml or in_json).decode(errors="replace")) for in_toml, in_json in entries)
    return names
