"""Which files one run of pytest would look in."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property
from typing import NamedTuple

from auditor.collect.settings import NAMING, Settings, join
from auditor.collect.string_lists import listed_strings
from auditor.git.tree import Tree
from auditor.project.layout import file_name, folder_of, folders_above, is_within
from auditor.syntax.encoding import digest
from auditor.syntax.store import SyntaxStore

IGNORE_LISTS = ("collect_ignore", "collect_ignore_glob")
SELECTING_TESTS = ("-k", "-m", "--deselect")
_SELECTING_FILES = ("--ignore", "--ignore-glob", "--doctest-modules", "--doctest-glob", "--collect-in-virtualenv")
_SEARCH_KEYS = ("testpaths", "python_files", "norecursedirs", *NAMING)
_VENV_MARKERS = ("pyvenv.cfg", "conda-meta/history")
_MATCHES_NOTHING = "(?!)"


class _IgnoreList(NamedTuple):
    conftest: str
    entries: list[str]  # from the top of the repository


class Search:
    """One run of pytest's walk over the tree. Each `why_` method gives None if pytest does look there."""

    def __init__(self, tree: Tree, store: SyntaxStore, settings: Settings) -> None:
        self.settings = settings
        self._tree = tree
        self._store = store
        self._folder_reasons: dict[str, str | None] = {}
        self._ignore_lists: dict[tuple[str, str], _IgnoreList] = {}

    @cached_property
    def starts(self) -> frozenset[str]:
        """The files and folders that the walk starts from."""
        named = self.settings.testpaths
        found = {path for path in named if not path or path in self._tree.files or self._tree.under(path)}
        if globs := [path.split("/") for path in named if re.search(r"[*?[]", path)]:
            entries = {entry for path in self._tree.files for entry in (path, *folders_above(path))}
            found |= {entry for entry in entries if any(_matches_glob(entry.split("/"), glob) for glob in globs)}
        return frozenset(found or [self.settings.root])

    @cached_property
    def key(self) -> str:
        """A digest of the settings that decide which tests it collects."""
        settings = self.settings
        options = [settings.arguments.all(option) for option in (*SELECTING_TESTS, *_SELECTING_FILES)]
        values = [settings.get(key) for key in _SEARCH_KEYS]
        return digest((settings.runner, settings.root, settings.arguments.paths, options, values))

    @property
    def finds_no_start(self) -> bool:
        """Whether it is given only paths that don't exist, and so runs nothing."""
        return bool(self.settings.arguments.paths) and self.starts - {*self.settings.testpaths} == {self.settings.root}

    def still_applies(self, after: Tree, path: str) -> bool:
        """Whether it would look in the same files once a file, other than a conftest, is edited."""
        return True

    def holds_tests(self, path: str) -> bool:
        return path.endswith(".py") and (path in self.starts or matches(path, self.settings.get("python_files")))

    def holds_doctests(self, path: str) -> bool:
        arguments = self.settings.arguments
        if "no:doctest" in arguments.all("-p"):
            return False
        if path.endswith(".py"):
            return "--doctest-modules" in arguments.options and not matches(path, ("setup.py", "__main__.py"))
        is_named = path in self.starts and path.endswith((".txt", ".rst"))
        return is_named or matches(path, arguments.all("--doctest-glob") or ("test*.txt",))

    def candidates(self) -> list[str]:
        """Every file at or below a start."""
        found = (path for start in sorted(self.starts) for path in (start, *self._tree.under(start)))
        return [path for path in dict.fromkeys(found) if path in self._tree.files]

    def files(self) -> list[str]:
        candidates = (path for path in self.candidates() if self.holds_tests(path) or self.holds_doctests(path))
        return [path for path in candidates if not self.why_passed_over(path)]

    def why_passed_over(self, path: str) -> str | None:
        if not self.holds_tests(path) and not self.holds_doctests(path):
            return f"its file's name does not match python_files ({' '.join(self.settings.get('python_files'))})"
        if path in self.starts:
            return None
        return self.why_not_entered(folder_of(path)) or self._why_ignored(path)

    def why_not_entered(self, folder: str) -> str | None:
        if folder not in self._folder_reasons:
            if folder in self.starts:
                reason = None
            elif not folder:
                reason = f"it is outside the test paths ({', '.join(sorted(self.starts))})"
            else:
                reason = self.why_not_entered(folder_of(folder)) or self.why_pruned(folder)
            self._folder_reasons[folder] = reason
        return self._folder_reasons[folder]

    def why_pruned(self, folder: str) -> str | None:
        """Why pytest would not go into a folder from the one above it."""
        if matches(folder, (*self.settings.get("norecursedirs"), "__pycache__")):
            return f"norecursedirs keeps pytest out of {folder}/"
        if "--collect-in-virtualenv" not in self.settings.arguments.options:
            for marker in _VENV_MARKERS:
                if f"{folder}/{marker}" in self._tree.files:
                    return f"{folder}/{marker} makes pytest take its folder for a virtual environment"
        return self._why_ignored(folder)

    def conftests(self, path: str) -> list[str]:
        """Those that apply to a file, outermost first."""
        arguments = self.settings.arguments
        if "--noconftest" in arguments.options:
            return []
        top = self.settings.locate(arguments.last("--confcutdir"))
        if self.settings.path and "--confcutdir" not in arguments.options:
            top = folder_of(self.settings.path)  # which may be above the folder that pytest is run in
        candidates = [f"{folder}/conftest.py".lstrip("/") for folder in folders_above(path) if is_within(folder, top)]
        return [conftest for conftest in reversed(candidates) if conftest in self._tree.files]

    def _why_ignored(self, path: str) -> str | None:
        for option in ("--ignore", "--ignore-glob"):
            ignored = map(self.settings.locate, self.settings.arguments.all(option))
            if _is_listed(path, ignored, as_globs=option.endswith("glob")):
                return f"{option} leaves out {path}"
        for name in IGNORE_LISTS:
            conftest, entries = self._ignore_list(folder_of(path), name)
            if _is_listed(path, entries, as_globs=name.endswith("glob")):
                return f"{name} in {conftest} leaves out {path}"
        return None

    def _ignore_list(self, folder: str, name: str) -> _IgnoreList:
        if (folder, name) not in self._ignore_lists:
            self._ignore_lists[folder, name] = self._read_ignore_list(folder, name)
        return self._ignore_lists[folder, name]

    def _read_ignore_list(self, folder: str, name: str) -> _IgnoreList:
        """The nearest conftest that sets the list hides those above it."""
        for conftest in reversed(self.conftests(join(folder, "conftest.py"))):
            module = self._store.module(self._tree.files[conftest])
            if name in module.bindings:
                entries = listed_strings(module, name, conditional=False)
                return _IgnoreList(conftest, [join(folder_of(conftest), entry) for entry in entries])
        return _IgnoreList("", [])


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """pytest's own matching: a pattern without a slash is tried on the name, and one with it on the path's end."""
    on_name, on_path = _compiled(patterns)
    return bool(on_name.match(file_name(path)) or on_path.match("/" + path))


@cache
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    on_name = "|".join(translate(pattern) for pattern in patterns if "/" not in pattern)
    on_path = "|".join(translate("*/" + pattern) for pattern in patterns if "/" in pattern)
    return re.compile(on_name or _MATCHES_NOTHING), re.compile(on_path or _MATCHES_NOTHING)


def _matches_glob(parts: list[str], glob: list[str]) -> bool:
    """Both are split at "/". `**` matches any number of folders."""
    if not glob:
        return not parts
    pattern, *glob_rest = glob
    if pattern == "**":
        return any(_matches_glob(parts[skipped:], glob_rest) for skipped in range(len(parts) + 1))
    if not parts:
        return False
    name, *rest = parts
    return fnmatchcase(name, pattern) and _matches_glob(rest, glob_rest)


def _is_listed(path: str, entries: Iterable[str], *, as_globs: bool) -> bool:
    if as_globs:
        return any(fnmatchcase(path, entry) for entry in entries)
    return path in entries
