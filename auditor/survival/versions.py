"""The version that a project gives itself, which tests and their files often pin."""

import re

from auditor.project.documents import parse_toml, table
from auditor.project.project import Project

_MANIFEST = "pyproject.toml"
_RELEASE = re.compile(r"\d+\.\d+\.\d+")


def is_own_version(project: Project, text: str) -> bool:
    """Both "1.2.0.dev0" and "1.2.0" are, in a project that declares the first."""
    declared = _declared_version(project)
    return bool(declared) and text in (declared, *_RELEASE.findall(declared))


def only_follows_release(base: Project, head: Project, before: str, after: str) -> bool:
    """Whether two texts differ only in giving the project's new version where they gave its old one."""
    old, new = _declared_version(base), _declared_version(head)
    if not old or not new or old not in before:
        return False
    return old != new and re.sub(rf"(?<![\d.]){re.escape(old)}(?!\.?\d)", lambda _: new, before) == after


def _declared_version(project: Project) -> str:
    """Empty unless it has three numbers, since a shorter one could be any value."""
    try:
        manifest = parse_toml(project.text(_MANIFEST)) if _MANIFEST in project.tree.files else {}
    except (ValueError, RecursionError):
        return ""
    declared = str((table(manifest, "tool", "poetry") | table(manifest, "project")).get("version"))
    return declared if _RELEASE.match(declared) else ""
