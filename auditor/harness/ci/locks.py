"""The packages that lock files pin, including those that only another package brings in."""

import re
from collections.abc import Iterable

from auditor.collect.suite import Suite
from auditor.errors import AuditError
from auditor.project.layout import file_name
from auditor.project.requirements import normalise

_LOCK_FILE = re.compile(r"(uv|poetry|pdm|Pipfile)\.lock|pylock(\..+)?\.toml")
# The start of a package's entry, in TOML and in Pipenv's JSON.
_PACKAGE = re.compile(rb'\[\[packages?\]\]\s+name = "([^"]+)"|\n {8}"([\w.-]+)": \{')


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.fullmatch(file_name(path)) is not None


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
