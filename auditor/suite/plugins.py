"""The pytest plugins that a repository declares."""

import re

from auditor.git.tree import Tree
from auditor.graph.layout import PROJECT_FILES
from auditor.suite.lookups import Lookups, listed_strings
from auditor.suite.settings import join, read_document, read_text, table


def entry_points(tree: Tree, folder: str) -> list[str]:
    """The modules that the package in `folder` registers under `pytest11`."""
    entries: list[object] = []
    for name in PROJECT_FILES:
        path = join(folder, name)
        try:
            text = read_text(tree, path)
            if "pytest11" not in text:
                continue
            if name.endswith(".toml"):
                document = read_document(tree, path)
                entries += table(document, "project", "entry-points", "pytest11").values()
                entries += table(document, "tool", "poetry", "plugins", "pytest11").values()
            elif name.endswith(".cfg"):
                entries += table(read_document(tree, path), "options.entry_points").get("pytest11", "").splitlines()
            elif listed := re.search(r"pytest11\W\s*[:=]\s*\[([^\]]*)", text):
                entries += re.findall(r"=\s*([\w.]+)", listed[1])
        except ValueError:
            continue
    return [module for entry in entries if (module := str(entry).rpartition("=")[2].partition(":")[0].strip())]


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
