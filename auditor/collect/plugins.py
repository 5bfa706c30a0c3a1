"""The pytest plugins that a repository declares."""

from auditor.collect.lookups import Lookups
from auditor.collect.string_lists import listed_strings
from auditor.git.tree import Tree
from auditor.project.entry_points import entry_points


def registered_plugins(tree: Tree, folder: str) -> list[str]:
    """The modules that the package in `folder` registers under `pytest11`."""
    modules = []
    for entry in entry_points(tree, folder):
        if entry.group == "pytest11":
            module, _, _ = entry.target.partition(":")
            modules.append(module)
    return modules


def declared_plugins(lookups: Lookups, path: str) -> list[str]:
    """The module names in a file's `pytest_plugins`."""
    listed = listed_strings(lookups.module(path), "pytest_plugins", conditional=True)
    return [name.strip() for entry in listed for name in entry.split(",") if name.strip()]


def plugin_files(lookups: Lookups, importer: str, names: list[str]) -> list[str]:
    """The repository's files among some plugins, and among those that they declare in turn."""
    found: list[str] = []
    pending = list(reversed(names))
    while pending:
        path = lookups.module_path(importer, pending.pop())
        if path and path not in found:
            found.append(path)
            pending += declared_plugins(lookups, path)
    return found
