"""What a test command comes to, put in terms of pytest's settings whichever runner it uses."""

import posixpath
import re
from collections.abc import Mapping

from msgspec.structs import replace

from auditor.collect.arguments import Arguments
from auditor.collect.settings import Runner, Settings, join, with_arguments
from auditor.collect.unittest_arguments import parse_unittest_arguments
from auditor.git.tree import Tree
from auditor.project.layout import folders_above, is_within

_DOTTED_NAME = re.compile(r"\w[\w.]*")


def nearest_settings(known: Mapping[str, Settings], folder: str) -> Settings:
    """`known` holds the settings of each folder that has any, and of the top."""
    return known[next(above for above in folders_above(folder + "/") if above in known)]


def command_settings(
    tree: Tree, known: Mapping[str, Settings], runner: Runner, folder: str, words: tuple[str, ...]
) -> Settings:
    """The settings of a runner that is started in a folder with some arguments."""
    settings = nearest_settings(known, folder)
    if settings.root != folder:
        settings = replace(settings, root=folder, values={**settings.values, "testpaths": ()})
    if runner == "pytest":
        found = _pytest_settings(tree, settings, words)
        if found.arguments.paths:  # pytest looks for its settings upwards from what its paths have in common.
            common = posixpath.commonpath([f"/{path}" for path in found.testpaths]).lstrip("/")
            nearest = nearest_settings(known, common)
            if nearest.path != settings.path and is_within(nearest.root, folder):
                return _pytest_settings(tree, replace(nearest, root=folder), words)
        return found
    return _unittest_settings(tree, settings, runner, words)


def _pytest_settings(tree: Tree, settings: Settings, words: tuple[str, ...]) -> Settings:
    try:
        settings = with_arguments(tree, settings, words)
    except ValueError as error:
        return replace(settings, arguments=Arguments({"a file that can't be read": (str(error),)}))
    options, paths = dict(settings.arguments.options), settings.arguments.paths
    if "--pyargs" in options:
        names = filter(None, (*options.pop("--pyargs"), *paths))
        paths = tuple(_place_of(tree, settings.root, name) or name for name in names)
    # Words that a shell will fill in could be anything, so they count as options that we don't know.
    unknown = {word: ("",) for word in paths if "$" in word or "{" in word}
    return replace(
        settings, arguments=Arguments(options | unknown, tuple(word for word in paths if word not in unknown))
    )


def _unittest_settings(tree: Tree, nearest: Settings, runner: Runner, words: tuple[str, ...]) -> Settings:
    """Only `TestCase` classes hold tests, and none of pytest's own settings apply."""
    parsed = parse_unittest_arguments(words, runner)
    options = dict(parsed.options)
    paths = []
    for label in parsed.labels:
        place = _place_of(tree, nearest.root, label)
        if place is None:
            options[label] = ("",)  # as for an option that we don't know
        elif runner == "unittest" and not parsed.discovers:
            paths.append(_without_discovery(tree, nearest.root, place))
        else:
            paths.append(place)
    values = {
        "python_files": (parsed.pattern,),
        "python_classes": (),
        "python_functions": (),
        "pythonpath": nearest.get("pythonpath"),  # Imports are taken to find what they would under pytest.
    }
    return Settings(nearest.root, values=values, arguments=Arguments(options, tuple(paths)), runner=runner)


def _without_discovery(tree: Tree, folder: str, place: str) -> str:
    """Given a package's name, unittest loads its `__init__.py` alone. One that isn't empty may load the rest."""
    path = join(folder, f"{place}/__init__.py")
    if path in tree.files and tree.repo.size(tree.files[path]) == 0:
        return f"{place}/__init__.py"
    return place


def _place_of(tree: Tree, folder: str, label: str) -> str | None:
    """The path or node id, from `folder`, that a path, a glob or a dotted name stands for."""
    path = join(folder, label)
    if path in tree.files or tree.under(path) or "*" in label:
        return label
    if not _DOTTED_NAME.fullmatch(label):
        return None
    parts = label.split(".")
    for length in range(len(parts), 0, -1):
        stem, names = "/".join(parts[:length]), parts[length:]
        if found := _module_or_package(tree, folder, stem, may_be_folder=not names):
            return "::".join((posixpath.relpath("/" + found, "/" + folder), *names))
    return None


def _module_or_package(tree: Tree, folder: str, stem: str, may_be_folder: bool) -> str | None:
    """It is looked for in the working folder first, and then anywhere that could be on the path."""
    if may_be_folder and tree.under(join(folder, stem)):
        return join(folder, stem)
    if join(folder, f"{stem}.py") in tree.files:
        return join(folder, f"{stem}.py")
    found = tree.ending_with(f"{stem}.py")
    if may_be_folder:
        found += map(posixpath.dirname, tree.ending_with(f"{stem}/__init__.py"))
    return min(found, key=len, default=None)
