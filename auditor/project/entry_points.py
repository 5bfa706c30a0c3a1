"""The scripts and plugins that a repository's packages declare."""

import configparser
import re
from typing import NamedTuple

from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.project.documents import parse_toml, table
from auditor.project.layout import PROJECT_FILES, join

SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_ENTRY = re.compile(r"([\w.-]+)\s*=\s*([\w.]+(?:\s*:\s*[\w.]+)?)")
_SETUP_GROUP = re.compile(r"""["']([\w.-]+)["']\s*:\s*\[([^\]]*)\]|\[([\w.-]+)\]([^\["']*)""")


class EntryPoint(NamedTuple):
    group: str
    name: str
    target: str  # "module:attribute"


def entry_points(tree: Tree, folder: str) -> list[EntryPoint]:
    """Those of the package in `folder`. A file that can't be read declares none."""
    found: list[EntryPoint] = []
    for name, reader in zip(PROJECT_FILES, (_from_toml, _from_setup_py, _from_setup_cfg), strict=True):
        if (path := join(folder, name)) in tree.files:
            try:
                found += reader(tree.read(path).decode("utf-8-sig"))
            except (ValueError, RecursionError, configparser.Error, AuditError):
                continue
    return found


def _from_toml(text: str) -> list[EntryPoint]:
    document = parse_toml(text)
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    groups = [
        *(("console_scripts", table(holder, "scripts")) for holder in (project, poetry)),
        ("gui_scripts", table(project, "gui-scripts")),
    ]
    for holder in (table(project, "entry-points"), table(poetry, "plugins")):
        groups += [(group, table(holder, group)) for group in holder]
    return [EntryPoint(group, name, str(target)) for group, entries in groups for name, target in entries.items()]


def _from_setup_cfg(text: str) -> list[EntryPoint]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    if not parser.has_section("options.entry_points"):
        return []
    groups = parser.items("options.entry_points")
    return [entry for group, lines in groups for entry in _entries(group, lines)]


def _from_setup_py(text: str) -> list[EntryPoint]:
    _, _, declarations = text.partition("entry_points")
    groups = _SETUP_GROUP.findall(declarations)
    return [entry for key, listed, section, lines in groups for entry in _entries(key or section, listed or lines)]


def _entries(group: str, text: str) -> list[EntryPoint]:
    return [EntryPoint(group, name, target.replace(" ", "")) for name, target in _ENTRY.findall(text)]
