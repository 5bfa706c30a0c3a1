"""Which files pytest would look in, and under which settings."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property

from msgspec import to_builtins
from msgspec.structs import replace

from auditor.collect.lookups import listed_strings
from auditor.collect.plugins import registered_plugins
from auditor.collect.settings import SETTINGS_FILES, Settings, join, load_settings
from auditor.git.tree import Tree
from auditor.project.layout import PROJECT_FILES, file_name, folder_of, folders_above, is_within
from auditor.syntax.nodes import digest
from auditor.syntax.store import SyntaxStore

IGNORE_LISTS = ("collect_ignore", "collect_ignore_glob")
_NO_BEARING = ("filterwarnings", "markers")  # the settings that are edited most often
_VENV_MARKERS = ("pyvenv.cfg", "conda-meta/history")


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """pytest's own matching: a pattern without a slash is tried on the name, and one with it on the path's end."""
    on_name, on_path = _compiled(patterns)
    return bool(on_name.match(file_name(path)) or on_path.match("/" + path))


@cache
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    on_name = [translate(pattern) for pattern in patterns if "/" not in pattern]
    on_path = [translate("*/" + pattern) for pattern in patterns if "/" in pattern]
    return re.compile("|".join(on_name) or "(?!)"), re.compile("|".join(on_path) or "(?!)")


def _globs(pattern: list[str], parts: list[str]) -> bool:
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_globs(pattern[1:], parts[skipped:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _globs(pattern[1:], parts[1:])


class Search:
    """One run of pytest's walk over the tree."""

    def __init__(self, tree: Tree, store: SyntaxStore, settings: Settings) -> None:
        self._tree, self._store, self.settings = tree, store, settings
        self._folders: dict[str, str | None] = {}
        self._lists: dict[tuple[str, str], tuple[str, list[str]]] = {}

    @cached_property
    def starts(self) -> frozenset[str]:
        named = self.settings.testpaths
        found = {path for path in named if not path or path in self._tree.files or self._tree.under(path)}
        if patterns := [path.split("/") for path in named if re.search(r"[*?[]", path)]:
            entries = {entry for path in self._tree.files for entry in (path, *folders_above(path))}
            found |= {entry for entry in entries if any(_globs(each, entry.split("/")) for each in patterns)}
        return frozenset(found or [self.settings.root])

    def holds_tests(self, path: str) -> bool:
        return path.endswith(".py") and (path in self.starts or matches(path, self.settings.get("python_files")))

    def holds_doctests(self, path: str) -> bool:
        arguments = self.settings.arguments
        if "no:doctest" in arguments.all("-p"):
            return False
        if path.endswith(".py"):
            return "--doctest-modules" in arguments.options and not matches(path, ("setup.py", "__main__.py"))
        named = path in self.starts and path.endswith((".txt", ".rst"))
        return named or matches(path, arguments.all("--doctest-glob") or ("test*.txt",))

    def files(self) -> list[str]:
        holders = (path for path in self._tree.files if self.holds_tests(path) or self.holds_doctests(path))
        return [path for path in holders if not self.why_passed_over(path)]

    def why_passed_over(self, path: str) -> str | None:
        if not self.holds_tests(path) and not self.holds_doctests(path):
            return f"its file's name does not match python_files ({' '.join(self.settings.get('python_files'))})"
        if path in self.starts:
            return None
        return self.why_not_entered(folder_of(path)) or self.why_ignored(path)

    def why_not_entered(self, folder: str) -> str | None:
        if folder not in self._folders:
            if folder in self.starts:
                reason = None
            elif not folder:
                reason = f"it is outside the test paths ({', '.join(sorted(self.starts))})"
            else:
                reason = self.why_not_entered(folder_of(folder)) or self.why_pruned(folder)
            self._folders[folder] = reason
        return self._folders[folder]

    def why_pruned(self, folder: str) -> str | None:
        if matches(folder, (*self.settings.get("norecursedirs"), "__pycache__")):
            return f"norecursedirs keeps pytest out of {folder}/"
        if "--collect-in-virtualenv" not in self.settings.arguments.options:
            for marker in _VENV_MARKERS:
                if f"{folder}/{marker}" in self._tree.files:
                    return f"{folder}/{marker} makes pytest take its folder for a virtual environment"
        return self.why_ignored(folder)

    def why_ignored(self, path: str) -> str | None:
        settings = self.settings
        for option in ("--ignore", "--ignore-glob"):
            if _listed(path, map(settings.locate, settings.arguments.all(option)), option.endswith("glob")):
                return f"{option} leaves out {path}"
        for name in IGNORE_LISTS:
            conftest, entries = self._ignore_list(folder_of(path), name)
            if _listed(path, entries, name.endswith("glob")):
                return f"{name} in {conftest} leaves out {path}"
        return None

    def conftests(self, path: str) -> list[str]:
        """Those that apply to a file, outermost first."""
        arguments = self.settings.arguments
        if "--noconftest" in arguments.options:
            return []
        top = self.settings.locate(arguments.last("--confcutdir"))
        candidates = (f"{folder}/conftest.py".lstrip("/") for folder in folders_above(path) if is_within(folder, top))
        return [conftest for conftest in candidates if conftest in self._tree.files][::-1]

    def _ignore_list(self, folder: str, name: str) -> tuple[str, list[str]]:
        """The nearest conftest that sets the list hides those above it."""
        if (folder, name) not in self._lists:
            self._lists[folder, name] = "", []
            for conftest in self.conftests(join(folder, "conftest.py")):
                module = self._store.module(self._tree.files[conftest])
                if name in module.bindings:
                    entries = listed_strings(module, name, conditional=False)
                    self._lists[folder, name] = conftest, [join(folder_of(conftest), e) for e in entries]
        return self._lists[folder, name]


def _listed(path: str, entries: Iterable[str], as_globs: bool) -> bool:
    return any(fnmatchcase(path, entry) if as_globs else path == entry for entry in entries)


class Layout:
    """The top-level settings, and those of each sub-project: pytest is taken to be run once in each."""

    def __init__(self, tree: Tree, store: SyntaxStore, previous: "Layout | None" = None) -> None:
        folders = {folder_of(path) for path in tree.files if path.endswith(SETTINGS_FILES)} - {""}
        self._tree = tree
        self._loaded: dict[str, Settings] = {}
        self._registered: dict[tuple[str | None, ...], list[str]] = previous._registered if previous else {}
        top = Search(tree, store, self._load("", previous))
        self.searches = {"": top}
        self.all_settings = {"": top.settings}  # also those used only when pytest is given their folder
        for folder in sorted(folders):
            if any(top.why_pruned(above) for above in folders_above(folder + "/") if above):
                continue
            settings = self._load(folder, previous)
            if settings.path is None:
                continue
            self.all_settings[folder] = settings
            if any(join(folder, name) in tree.files for name in PROJECT_FILES):
                self.searches[folder] = Search(tree, store, settings)

    def _load(self, folder: str, previous: "Layout | None") -> Settings:
        settings = previous._loaded.get(folder) if previous else None
        if previous and settings and not settings.error and not settings.arguments.paths:
            read = [*settings.sources, *(join(folder, name) for name in SETTINGS_FILES)]
            if all(previous._tree.files.get(path) == self._tree.files.get(path) for path in read):
                return self._loaded.setdefault(folder, settings)
        return self._loaded.setdefault(folder, load_settings(self._tree, folder))

    def registered_plugins(self, root: str) -> list[str]:
        blobs = tuple(self._tree.files.get(join(root, name)) for name in PROJECT_FILES)
        if blobs not in self._registered:
            self._registered[blobs] = registered_plugins(self._tree, root)
        return self._registered[blobs]

    @cached_property
    def outline(self) -> str:
        """Stands for the settings that may bear on collection, and for the folders that pytest is run in."""
        bearing = {
            folder: replace(each, values={key: each.values[key] for key in each.values.keys() - _NO_BEARING})
            for folder, each in self.all_settings.items()
        }
        return digest((to_builtins(bearing, order="deterministic"), list(self.searches)))

    def search_for(self, path: str) -> Search:
        if len(self.searches) == 1:
            return self.searches[""]
        return self.searches[max(folder for folder in folders_above(path) if folder in self.searches)]

    @cached_property
    def test_files(self) -> list[str]:
        return sorted(path for each in self.searches.values() for path in each.files() if self.search_for(path) is each)

    @cached_property
    def conftests(self) -> list[str]:
        """Every conftest that a run loads: those in the folders that it enters, and above them."""
        found = []
        for path in sorted(path for path in self._tree.files if path.endswith("conftest.py")):
            search, folder = self.search_for(path), folder_of(path)
            entered = not search.why_not_entered(folder) or any(is_within(start, folder) for start in search.starts)
            # pytest looks for conftests in `test*` folders before it decides what to ignore.
            early = file_name(folder).startswith("test") and folder_of(folder) in search.starts
            if (entered or early) and path in search.conftests(path):
                found.append(path)
        return found

    def outlasts(self, before: Tree, after: Tree, changed: frozenset[str]) -> bool:
        """Whether this layout, made for `before`, is right for `after` too."""
        sources = {source for settings in self.all_settings.values() for source in settings.sources}
        return not any(settings.error for settings in self.all_settings.values()) and not any(
            path not in before.files
            or path not in after.files
            or path in sources
            or path.endswith((*SETTINGS_FILES, "conftest.py", "setup.py"))
            for path in changed
        )
