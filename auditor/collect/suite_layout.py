"""The runs that make up a project's suite, and the test files and conftests that those runs find."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import to_builtins
from msgspec.structs import replace

from auditor.collect.awaiting import command_awaits, installs_awaiting_plugin
from auditor.collect.commands.known import KnownCommand, command_entries, known_commands
from auditor.collect.discovery import has_test_cases
from auditor.collect.other_runs import added_files, distinct_searches, implied_commands
from auditor.collect.plugins import registered_plugins
from auditor.collect.search import Search
from auditor.collect.settings import SETTINGS_FILES, Settings, join, load_settings
from auditor.git.tree import Tree
from auditor.project.layout import PROJECT_FILES, file_name, folder_of, folders_above, is_within
from auditor.syntax.encoding import digest
from auditor.syntax.store import SyntaxStore

_NO_BEARING = ("filterwarnings", "markers")  # These are edited often, and never change what is collected.
_SHAPING_FILES = (*SETTINGS_FILES, "conftest.py", "setup.py", "tests.py")


class SuiteLayout:
    """pytest is taken to be run plainly at the top and in each sub-project. The test commands add other runs."""

    def __init__(self, tree: Tree, store: SyntaxStore, previous: "SuiteLayout | None" = None) -> None:
        self._tree = tree
        self._store = store
        self._loaded: dict[str, Settings] = {}
        # Plugin names, by the blobs of the packaging files that register them.
        self._registered: dict[tuple[str | None, ...], list[str]] = previous._registered if previous else {}

        top = Search(tree, store, self._load("", previous))
        self.searches = {"": top}
        self.all_settings = {"": top.settings}  # also those used only when pytest is given their folder
        folders = {folder_of(path) for path in tree.files if path.endswith(SETTINGS_FILES)} - {""}
        for folder in sorted(folders):
            if any(top.why_pruned(above) for above in folders_above(folder + "/") if above):
                continue
            settings = self._load(folder, previous)
            if settings.path is None:
                continue
            self.all_settings[folder] = settings
            if any(join(folder, name) in tree.files for name in PROJECT_FILES):
                self.searches[folder] = Search(tree, store, settings)

        self._command_entries = command_entries(tree)
        self.commands: list[KnownCommand]
        if previous and previous._command_entries == self._command_entries:
            self.commands = previous.commands
        else:
            self.commands = known_commands(store, self._command_entries)
        self.assumed_commands = self.commands or implied_commands(tree, top)
        self.command_searches = distinct_searches(tree, store, self.all_settings, self.assumed_commands)
        self.other_runs = self._find_other_runs()  # by file, where they may add to a plain `pytest`

    def _find_other_runs(self) -> dict[str, list[Search]]:
        found: dict[str, list[Search]] = {}
        plain = {search.key for search in self.searches.values()}
        for search in self.command_searches:
            if search.key not in plain:
                for path in added_files(search, self.plain_search):
                    found.setdefault(path, []).append(search)
        return found

    @cached_property
    def other_searches(self) -> list[Search]:
        return list(dict.fromkeys(search for searches in self.other_runs.values() for search in searches))

    @cached_property
    def test_code(self) -> list[str]:
        """The modules that hold tests whatever pytest's settings say: those of other runs, and Django's `tests.py`."""
        found = {path for path, searches in self.other_runs.items() if any(each.holds_tests(path) for each in searches)}
        for path in self._tree.ending_with("tests.py"):
            if has_test_cases(path, self._store.module(self._tree.files[path])):
                found.add(path)
        return sorted(found)

    @cached_property
    def doctested(self) -> frozenset[str]:
        """The modules in which a run looks for doctests."""
        if not any("--doctest-modules" in each.settings.arguments.options for each in self.searches.values()):
            return self._with_doctests(self.other_runs)
        return self._with_doctests(self.test_files)

    def _with_doctests(self, paths: Iterable[str]) -> frozenset[str]:
        modules = (path for path in paths if path.endswith(".py"))
        return frozenset(path for path in modules if any(run.holds_doctests(path) for run in self.runs_over(path)))

    @property
    def uses_unittest(self) -> bool:
        """Whether a test command has a runner other than pytest."""
        return any(command.runner != "pytest" for command in self.commands)

    @cached_property
    def awaits_every_test(self) -> bool:
        """Whether a command or an installed plugin has `async def` tests run without a mark."""
        return any(command_awaits(command.words) for command in self.commands) or installs_awaiting_plugin(self._tree)

    def registered_plugins(self, root: str) -> list[str]:
        blobs = tuple(self._tree.files.get(join(root, name)) for name in PROJECT_FILES)
        if blobs not in self._registered:
            self._registered[blobs] = registered_plugins(self._tree, root)
        return self._registered[blobs]

    @cached_property
    def outline(self) -> str:
        """A digest of the settings that may affect collection, and of the folders that pytest is run in."""
        relevant = {}
        for folder, settings in self.all_settings.items():
            values = {key: value for key, value in settings.values.items() if key not in _NO_BEARING}
            relevant[folder] = replace(settings, values=values)
        others = sorted(search.key for search in self.other_searches)
        return digest((to_builtins(relevant, order="deterministic"), list(self.searches), others))

    def runs_over(self, path: str) -> list[Search]:
        """The runs that look in a file. A plain `pytest` comes first."""
        plain = self.plain_search(path)
        others = self.other_runs.get(path, [])
        return others if plain.why_passed_over(path) else [plain, *others]

    def search_for(self, path: str) -> Search:
        """The first run that looks in a file, or else the plain one that passes it over."""
        if path in self.other_runs:
            return self.runs_over(path)[0]
        return self.plain_search(path)

    def plain_search(self, path: str) -> Search:
        """A plain `pytest`, in the innermost project that holds a file."""
        if len(self.searches) == 1:
            return self.searches[""]
        return self.searches[max(folder for folder in folders_above(path) if folder in self.searches)]

    @cached_property
    def test_files(self) -> list[str]:
        searches = self.searches.values()
        plain = [path for search in searches for path in search.files() if self.plain_search(path) is search]
        return sorted({*plain, *self.other_runs})

    @cached_property
    def conftests(self) -> list[str]:
        """Every conftest that a run loads: those in the folders that it enters, and above them."""
        loaded = {path for path in self._tree.files if path.endswith("conftest.py") and self._is_loaded(path)}
        for path, searches in self.other_runs.items():
            loaded.update(conftest for search in searches for conftest in search.conftests(path))
        return sorted(loaded)

    def still_applies(self, before: Tree, after: Tree, changed: frozenset[str]) -> bool:
        """Whether this layout, made for `before`, is right for `after` too."""
        if any(settings.error for settings in self.all_settings.values()):
            return False
        searches = self.command_searches
        every = [*self.all_settings.values(), *(search.settings for search in searches)]
        sources = {source for settings in every for source in settings.sources}
        sources.update(entry.path for entry in self._command_entries)
        for path in changed:
            is_added_or_removed = path not in before.files or path not in after.files
            if is_added_or_removed or path in sources or path.endswith(_SHAPING_FILES):
                return False
            if "requirements" in path or not all(search.still_applies(after, path) for search in searches):
                return False
        return True

    def _is_loaded(self, conftest: str) -> bool:
        search = self.plain_search(conftest)
        folder = folder_of(conftest)
        is_entered = not search.why_not_entered(folder) or any(is_within(start, folder) for start in search.starts)
        # pytest looks for conftests in `test*` folders before it decides what to ignore.
        is_read_early = file_name(folder).startswith("test") and folder_of(folder) in search.starts
        return (is_entered or is_read_early) and conftest in search.conftests(conftest)

    def _load(self, folder: str, previous: "SuiteLayout | None") -> Settings:
        reused = previous._reusable_settings(folder, self._tree) if previous else None
        self._loaded[folder] = reused or load_settings(self._tree, folder)
        return self._loaded[folder]

    def _reusable_settings(self, folder: str, other: Tree) -> Settings | None:
        """A folder's settings, if reading them from another tree would give the same."""
        settings = self._loaded.get(folder)
        # Whether an argument is a path depends on which files exist.
        if settings is None or settings.error or settings.arguments.paths:
            return None
        files_read = [*settings.sources, *(join(folder, name) for name in SETTINGS_FILES)]
        if any(self._tree.files.get(path) != other.files.get(path) for path in files_read):
            return None
        return settings
