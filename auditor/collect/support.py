"""The files that pytest loads around a test file: plugins, conftests, packages and the helpers that they import."""

from collections.abc import Iterator, Set
from functools import cached_property

from auditor.closure import reachable
from auditor.collect.lookups import Lookups
from auditor.collect.plugins import declared_plugins, plugin_files
from auditor.collect.settings import join
from auditor.collect.suite_layout import SuiteLayout
from auditor.project.layout import folders_above
from auditor.project.project import Project


class SupportFiles:
    def __init__(self, project: Project, lookups: Lookups, layout: SuiteLayout) -> None:
        self._project = project
        self._lookups = lookups
        self._layout = layout
        self._by_path: dict[str, frozenset[str]] = {}

    @cached_property
    def plugins(self) -> tuple[str, ...]:
        """The repository's files that pytest loads as plugins for every test."""
        found = []
        for root, search in self._layout.searches.items():
            names = [*search.settings.arguments.all("-p"), *self._layout.registered_plugins(root)]
            enabled = [name for name in names if ":" not in name]  # `-p no:name` disables one.
            found += plugin_files(self._lookups, join(root, "conftest.py"), enabled)
        spelling = sorted(self._project.files_spelling(["pytest_plugins"], self._test_modules))
        modules = [path for path in spelling if "pytest_plugins" in self._project.skimmed(path).bindings]
        # A plugin that a test module declares serves the whole run too.
        for path in (*self._layout.conftests, *modules):
            if "pytest_plugins" in self._project.module(path).bindings:
                found += plugin_files(self._lookups, path, declared_plugins(self._lookups, path))
        return tuple(dict.fromkeys(found))

    def plugins_for(self, path: str) -> list[str]:
        """The plugins and conftests that apply to a file, outermost first."""
        return [*self.plugins, *self._layout.search_for(path).conftests(path)]

    def fixture_providers(self, path: str) -> list[str]:
        """The modules whose fixtures a test file sees, outermost first."""
        self._project.memo.note(path)
        providers = self.plugins_for(path)
        if path.endswith(".py"):
            providers.append(path)
        return providers

    def packages_above(self, path: str) -> list[str]:
        """The `__init__.py` of each package around a file, outermost first."""
        packages = [folder for folder in folders_above(path) if folder in self._project.layout.packages]
        return [f"{folder}/__init__.py" for folder in reversed(packages)]

    def of(self, path: str) -> frozenset[str]:
        """Every module outside production code that a test file depends on."""
        if path not in self._by_path:
            self._by_path[path] = self._project.memo.recall((path, self.plugins, "support"), self._find, path)
        return self._by_path[path]

    def resting_on(self, paths: Set[str], test_files: list[str]) -> Iterator[str]:
        """Each test file at most once, and as soon as it is found."""
        remaining = set(test_files)
        for module in self._with_importers(paths & self._project.layout.python):
            suspects = {module} & remaining
            if module.endswith(("conftest.py", "/__init__.py")) or module in self.plugins:
                suspects.update(path for path in remaining if module in self._loaded_before(path))
            remaining -= suspects
            yield from (path for path in sorted(suspects) if path in paths or not paths.isdisjoint(self.of(path)))

    def _with_importers(self, paths: Set[str]) -> Iterator[str]:
        unseen = self._project.roles.named_aside - paths
        for path in reachable(sorted(paths), lambda each: self._project.importers(each, unseen.copy())):
            unseen.discard(path)
            yield path

    def _loaded_before(self, path: str) -> list[str]:
        return [*self.plugins_for(path), *self.packages_above(path)]

    @cached_property
    def _test_modules(self) -> set[str]:
        return self._project.layout.python.intersection(self._layout.test_files)

    def _find(self, path: str) -> frozenset[str]:
        loaded = [*self.fixture_providers(path), *filter(self._is_test_code, self.packages_above(path))]
        return frozenset(reachable(loaded, self._helpers_of)) - {path}

    def _helpers_of(self, path: str) -> Iterator[str]:
        return filter(self._is_test_code, self._project.imports(path))

    def _is_test_code(self, path: str) -> bool:
        return path.endswith(".py") and self._project.role(path) != "production"
