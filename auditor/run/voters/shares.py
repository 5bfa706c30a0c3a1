"""How a pass divides the suite among pytest processes: one for each sub-project, and for each other test command."""

import posixpath
from collections.abc import Collection, Sequence

from msgspec import Struct

from auditor.collect.arguments import parse_arguments
from auditor.collect.search import Search
from auditor.collect.settings import NAMING
from auditor.run.process.overlay import OverlayTree

# Projects keep stress tests out of the plain run because they repeat for minutes. No patch should wait for those.
MAX_CASES_ASIDE = 500


class Share(Struct, frozen=True):
    root: str  # the folder that pytest starts in
    files: list[str] | None  # None for all that it finds
    modules: list[str] = []  # the test modules that it is expected to find, in a plain run
    arguments: list[str] = []
    other_roots: list[str] = []  # sub-projects to keep out of
    max_cases: int | None = None  # a test with more is left out


def shares_of(
    overlay: OverlayTree, files: Collection[str] | None, user_arguments: Sequence[str], whole: bool
) -> list[Share]:
    """The plain runs come first, largest first. A later share leaves out the tests that have been run.

    With `whole`, a plain run that holds one of `files` collects all its others too.
    """
    layout = overlay.tests.layout
    by_root: dict[str, list[str]] = {}
    by_search: dict[Search, list[str]] = {}
    for path in overlay.tests.test_files if files is None else sorted(files):
        plain = layout.plain_search(path)
        if path not in layout.other_runs or not plain.why_passed_over(path):
            by_root.setdefault(plain.settings.root, []).append(path)
        if path in overlay.files:
            for search in layout.other_runs.get(path, ()):
                by_search.setdefault(search, []).append(path)

    shares = []
    for root in sorted(by_root, key=lambda root: -len(by_root[root])):
        other_roots = [other for other in layout.searches if len(other) > len(root)]
        paths = by_root[root]
        modules = sorted(path for path in paths if path.endswith(".py"))
        shares.append(Share(root, None if whole or files is None else paths, modules, other_roots=other_roots))
    if not _names_paths(overlay, user_arguments):
        shares += [_share_of(search, paths) for search, paths in by_search.items()]
    return shares or [Share("", None if files is None else [])]


def _names_paths(overlay: OverlayTree, arguments: Sequence[str]) -> bool:
    tree = overlay.tests.tree
    return bool(parse_arguments(arguments, lambda word: word in tree.files or bool(tree.under(word))).paths)


def _share_of(search: Search, paths: list[str]) -> Share:
    """Only the command's selection is passed on, since its other options may need plugins that aren't installed."""
    settings = search.settings
    arguments = [word for option in ("-m", "-k") for word in (option, settings.arguments.last(option))]
    arguments += [f"--deselect={prefix}" for prefix in settings.arguments.all("--deselect")]
    for key in NAMING:
        if settings.runner == "pytest" and key in settings.values:
            arguments += ["-o", f"{key}={' '.join(settings.get(key))}"]
    doctests = list(filter(search.holds_doctests, paths))
    if any(path.endswith(".py") for path in doctests):
        arguments.append("--doctest-modules")
    arguments += [f"--doctest-glob={posixpath.basename(path)}" for path in doctests if not path.endswith(".py")]
    # pytest collects a file that it is given, whatever its name or folder.
    arguments += [posixpath.relpath("/" + path, "/" + settings.root) for path in paths]
    return Share(settings.root, paths, arguments=arguments, max_cases=MAX_CASES_ASIDE)
