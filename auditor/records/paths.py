"""The path patterns that policies and ledgers use."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase


def plain_path(path: str) -> str:
    """A path as git spells it: without "./", doubled slashes or a trailing one."""
    return posixpath.normpath(path)


def leaves_root(path: str) -> bool:
    first_part, _, _ = plain_path(path).partition("/")
    return first_part in ("", "..")


def matches(pattern: str, path: str) -> bool:
    """Whether `pattern` names the file, a folder above it, or either one as a glob in which * crosses folders."""
    if not pattern:  # It would be read as the root, and one stray "" would then exclude everything.
        return False
    pattern = plain_path(pattern).lstrip("/")
    if pattern in (".", path) or path.startswith(pattern + "/"):
        return True
    if not any(wildcard in pattern for wildcard in "*?["):
        return False
    # "**/" also stands for no folder at all.
    spellings = {pattern, pattern.replace("**/", "")}
    return any(fnmatchcase(path, glob) or fnmatchcase(path, glob + "/*") for glob in spellings)


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns)
