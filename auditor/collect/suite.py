"""The suite of one tree as pytest would collect it, worked out without running anything."""

from functools import cached_property
from typing import Self

from auditor.collect.applied_marks import Mark
from auditor.collect.collector import Collector, Test
from auditor.collect.doctests import module_doctests, text_doctests
from auditor.collect.fixture_resolver import FixtureResolver
from auditor.collect.lookups import Lookups
from auditor.collect.marks import labels_of, outer_marks
from auditor.collect.presumed import item_hook
from auditor.collect.selection import Labels, deselection, selects_all
from auditor.collect.settings import Settings
from auditor.collect.suite_layout import SuiteLayout
from auditor.collect.support import SupportFiles
from auditor.collect.uncollected import CollectedModule, functions_named, why_nested, why_not_among
from auditor.git.tree import SYMLINK, Tree
from auditor.project.memo import ANY_FILE
from auditor.project.project import Project
from auditor.syntax.store import SyntaxStore


class Suite:
    """Everything is computed on demand. `previous` is the suite of any other tree, whose work may be reused."""

    def __init__(self, tree: Tree, store: SyntaxStore, previous: "Suite | None" = None) -> None:
        self.tree = tree
        self.store = store
        self.layout: SuiteLayout = _layout_of(tree, store, previous)
        self.settings = self.layout.all_settings[""]
        self.project: Project = _project_of(tree, store, self.layout, previous)
        self.lookups = Lookups(self.project)
        self._tests: dict[str, list[Test]] = {}

        self._support = SupportFiles(self.project, self.lookups, self.layout)
        self.support_files = self._support.of
        self.plugins_for = self._support.plugins_for

        fixtures = FixtureResolver(self.project.memo, self.lookups, self.layout, self._support)
        self.fixture = fixtures.named
        self.automatic = fixtures.automatic
        self.fixtures_of = fixtures.used_by
        self.with_requested = fixtures.with_requested

    def bare(self) -> Self:
        """The same suite without what a subclass has cached on it, which can take hundreds of megabytes."""
        return type(self)(self.tree, self.store, self)

    @property
    def test_files(self) -> list[str]:
        """The files that pytest would collect from, those with doctests included."""
        return self.layout.test_files

    @property
    def plugins(self) -> tuple[str, ...]:
        """The repository's files that pytest loads as plugins for every test."""
        return self._support.plugins

    @cached_property
    def tests(self) -> dict[str, Test]:
        self.store.load(self.tree.files[path] for path in self.test_files if path.endswith(".py"))
        return {test.id: test for path in self.test_files for test in self.tests_in(path)}

    def settings_for(self, path: str) -> Settings:
        return self.layout.search_for(path).settings

    def conftests(self, path: str) -> list[str]:
        """Those that apply to a file, outermost first."""
        return self.layout.search_for(path).conftests(path)

    def item_hook(self, path: str) -> str | None:
        """A plugin or conftest that may collect more from a module than the settings name."""
        return item_hook(self.lookups, self.plugins_for(path))

    def marks(self, test: Test) -> list[Mark]:
        """Marks and decorators from outside the def: its module's, its classes', and those applied after it."""
        return outer_marks(self.lookups, test)

    def labels(self, test: Test) -> Labels:
        """The mark names by which `-m`, `-k` or a hook could pick a test out."""
        return labels_of(self.lookups, test)

    def tests_in(self, path: str) -> list[Test]:
        if path not in self._tests:
            is_searched = path in self.tree.files and not self.layout.search_for(path).why_passed_over(path)
            self._tests[path] = self.collect(path) if is_searched else []
        return self._tests[path]

    def collect(self, path: str) -> list[Test]:
        """The tests in a file that pytest searches. Unlike `tests_in`, every call records what they depend on."""
        search = self.layout.search_for(path)
        tests = []
        if search.holds_doctests(path):
            tests += [test for test in self.doctests_in(path) if not self._why_deselected(test)]
        if search.holds_tests(path):
            tests += self._collected(path).tests
        return tests

    def doctests_in(self, path: str) -> list[Test]:
        """A file's doctests, whether or not the settings collect them."""
        self.project.memo.note(path)
        if self.tree.mode(path) == SYMLINK:
            self.project.memo.note(ANY_FILE)
        if path.endswith(".py"):
            return module_doctests(self.project, path)
        return text_doctests(self.tree, path)

    def why_uncollected(self, path: str, qualname: str) -> str | None:
        """Why a def that is written in a file doesn't run as a test. None if it does, or is not there."""
        if path not in self.tree.files:
            return None
        search = self.layout.search_for(path)
        if not path.endswith(".py"):
            return search.why_passed_over(path)
        module = self.project.module(path)
        qualname = qualname.replace("::", ".")
        if not functions_named(module, qualname):
            return why_nested(module, qualname)
        if reason := search.why_passed_over(path):
            return reason
        if not search.holds_tests(path):
            return "its file's name does not match python_files"
        return why_not_among(self._collected(path), module, qualname)

    def _collected(self, path: str) -> CollectedModule:
        return self.project.memo.recall((path, self.plugins, "collected"), self._run_collector, path)

    def _run_collector(self, path: str) -> CollectedModule:
        collector = Collector(self.lookups, path, self.settings_for(path), self.item_hook(path))
        collected = CollectedModule([], collector.reasons)
        for test in collector.tests:
            if reason := self._why_deselected(test):
                collected.reasons[test.qualname] = reason
            else:
                collected.tests.append(test)
        return collected

    def _why_deselected(self, test: Test) -> str | None:
        settings = self.settings_for(test.path)
        if selects_all(settings):
            return None
        exclusion = deselection(settings, test.id, self.labels(test))
        return exclusion.reason if exclusion and exclusion.certain else None


def _layout_of(tree: Tree, store: SyntaxStore, previous: Suite | None) -> SuiteLayout:
    if previous is None:
        return SuiteLayout(tree, store)
    if previous.layout.still_applies(previous.tree, tree, tree.changes(previous.tree)):
        return previous.layout
    return SuiteLayout(tree, store, previous.layout)


def _project_of(tree: Tree, store: SyntaxStore, layout: SuiteLayout, previous: Suite | None) -> Project:
    every = [search.settings for search in layout.searches.values()]
    # The project's memo also holds what was collected, so it can be reused only under the same settings.
    reusable = previous.project if previous and previous.layout.outline == layout.outline else None
    return Project(
        tree,
        store,
        pythonpath=tuple(path for settings in every for path in settings.pythonpath),
        test_files=tuple(dict.fromkeys(pattern for settings in every for pattern in settings.get("python_files"))),
        testpaths=tuple(path for settings in every for path in settings.testpaths),
        previous=reusable,
    )
