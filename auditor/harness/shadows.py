"""New files that Python would load in place of, or before, what the tests mean to import."""

import sys
from collections.abc import Iterator, Set
from typing import NamedTuple

from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, may_change
from auditor.harness.texts import text_of
from auditor.project.layout import file_name, folder_of, join

_RUNNER = frozenset({"pytest", "_pytest", "pluggy", "unittest", "hypothesis", "doctest", "iniconfig", "coverage"})
_MODULE_SUFFIXES = (".py", ".pyc", ".so", ".pyd")


class _TopLevelModule(NamedTuple):
    folder: str  # that would have to be on `sys.path`
    name: str


def shadow_changes(both: Comparison) -> Iterator[HarnessChange]:
    exposed = _newly_importable(both)
    for path in sorted({*both.changed, *exposed}):
        if path not in both.head.tree.files:
            continue
        if path.endswith((".pth", ".dist-info/entry_points.txt", ".egg-info/entry_points.txt")):
            does = _start_up_role(both.head, path)
        elif ".pytest_cache/" in path and {"--last-failed", "--stepwise"} & both.head.settings.arguments.options.keys():
            does = "tells pytest which tests to leave out"
        elif path.endswith(_MODULE_SUFFIXES) and (path in exposed or path.endswith(".pyc")):
            does = _what_it_hides(both, path)
        else:
            continue
        if does and (ids := both.old(both.head.tests.values())):
            yield HarnessChange(
                path=path,
                message=f"{path} {does}. {may_change(ids)}",
                remedy="Rename or remove the file, or have a reviewer approve it.",
                tests=ids,
                subject=path,
                content=both.head.tree.files[path],
            )


def _newly_importable(both: Comparison) -> set[str]:
    """The files that are new, or whose folder is new to `sys.path`."""
    found = {path for path in both.changed if path not in both.base.tree.files}
    if both.base.layout is not both.head.layout:
        folders = _import_folders(both.head) - _import_folders(both.base)
        found |= {
            path for folder in folders for path in both.head.tree.under(folder) if _as_top_level(path).folder == folder
        }
    return found


def _start_up_role(suite: Suite, path: str) -> str | None:
    text = text_of(suite, path)  # model weights are called .pth too
    if path.endswith(".pth"):
        return "can run code whenever Python starts" if "import" in text else None
    return "can register a pytest plugin" if "pytest11" in text else None


def _as_top_level(path: str) -> _TopLevelModule:
    """How a file could be imported by a top-level name."""
    folder = folder_of(path)
    name, _, _ = file_name(path).partition(".")
    if name == "__init__":
        return _TopLevelModule(folder_of(folder), file_name(folder))
    return _TopLevelModule(folder, name)


def _what_it_hides(both: Comparison, path: str) -> str | None:
    base, head = both.base, both.head
    folder, name = _as_top_level(path)
    if file_name(folder) == "__pycache__":
        source = join(folder_of(folder), name + ".py")
        return f"may be loaded in place of {source}" if source in head.tree.files else None
    is_test_file = path.endswith(".py") and head.layout.search_for(path).holds_tests(path)
    if is_test_file or name == "conftest" or folder not in _import_folders(head):
        return None
    if (earlier := base.project.layout.module_at(join(folder, name))) and earlier not in head.tree.files:
        return None  # a module became a package, or the reverse
    importer = _importer_of(base, name)
    if importer is None and name not in _RUNNER:
        return None
    loaded, _ = base.project.locate(importer or path, name)
    if loaded:
        hidden, *_ = loaded
        still_there = hidden in head.tree.files and hidden != path
        return f"has the name of {hidden}, and may be imported in its place" if still_there else None
    is_known = name in _RUNNER or name in sys.stdlib_module_names
    was_namespace_package = bool(base.tree.under(join(folder, name)))
    if is_known or (head.project.role(path) != "production" and not was_namespace_package):
        return f"has the name of the module {name}, and may be imported in its place"
    return None


def _import_folders(suite: Suite) -> set[str]:
    """The folders that pytest, or running it from the top, puts on `sys.path`."""
    loaded = [path for path in (*suite.test_files, *suite.layout.conftests) if path.endswith(".py")]
    given = (
        path
        for search in suite.layout.searches.values()
        for path in (search.settings.root, *search.settings.pythonpath)
    )
    return {*given, *map(suite.project.layout.base_folder, loaded)}


def _importer_of(suite: Suite, name: str) -> str | None:
    """A test or production file that imports the top-level module `name`."""
    for role in ("test", "production"):
        for path in suite.project.spelling([name], role):
            if any(f"{each}.".startswith(f"{name}.") for each in suite.project.imported_names(path)):
                return path
    return None


def may_shadow(suite: Suite, hints: Set[str]) -> bool:
    """Whether putting a folder on `sys.path` could change what a name imports. `hints` are parts of its path."""
    if any(hint.startswith(("/", "~")) or hint.endswith((".zip", ".egg", ".whl")) for hint in hints):
        return True
    project = suite.project
    homes: dict[str, list[tuple[str, str]]] = {}
    for path in project.layout.python:
        folder, name = _as_top_level(path)
        role = project.role(path)
        if name not in ("conftest", "setup", "__main__") and (folder not in project.layout.packages or role == "test"):
            homes.setdefault(name, []).append((file_name(folder), role))
    words = {word for hint in hints for word in hint.split("/") if word.strip(".")}
    for name, places in homes.items():
        is_contested = len(places) > 1 and any(role == "production" for _, role in places)
        if name not in _RUNNER and not is_contested:
            continue
        # With no hint of which folder it is, suppose that it is one of the tests'.
        if any(folder in words if words else role == "test" for folder, role in places):
            return True
    return False
