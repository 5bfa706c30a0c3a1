"""The pytest plugins that a repository declares."""

from auditor.collect.lookups import Lookups, listed_strings
from auditor.git.tree import Tree
from auditor.project.entry_points import entry_points


def registered_plugins(tree: Tree, folder: str) -> list[str]:
    """The modules that the package in `folder` registers under `pytest11`."""
    return [target.partition(":")[0] for group, _, target in entry_points(tree, folder) if group == "pytest11"]


def declared_plugins(lookups: Lookups, path: str) -> list[str]:
    """The module names in a file's `pytest_plugins`."""
    listed = listed_strings(lookups.module(path), "pytest_plugins", conditional=True)
    return [name.strip() for entry in listed for name in entry.split(",") if name.strip()]


def plugin_files(lookups: Lookups, importer: str, names: list[str]) -> list[str]:
    """The repository's files among some plugins, and among those that they declare in turn."""
    found: list[str] = []
    pending = [(importer, name) for name in reversed(names)]
    while pending:
        path = lookups.module_path(*pending.pop())
        if path and path not in found:
            found.append(path)
            pending += [(importer, name) for name in declared_plugins(lookups, path)]
    return found
