"""The suite of one tree as its test commands would collect it, worked out without running anything."""

from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from typing import Self

from auditor.collect.applied_marks import Mark
from auditor.collect.awaiting import AWAITING_MARKS, AWAITING_WORDS, settings_await
from auditor.collect.by_id import TestsById
from auditor.collect.collector import Collector, Test
from auditor.collect.doctests import module_doctests, text_doctests
from auditor.collect.fixture_resolver import FixtureResolver
from auditor.collect.lookups import Lookups
from auditor.collect.marks import labels_of, outer_marks
from auditor.collect.presumed import item_hook
from auditor.collect.search import Search, matches
from auditor.collect.selection import Labels, deselection, selects_all
from auditor.collect.settings import Settings
from auditor.collect.suite_layout import SuiteLayout
from auditor.collect.support import SupportFiles
from auditor.collect.uncollected import CollectedModule, functions_named, why_nested, why_not_among
from auditor.git.tree import SYMLINK, Tree
from auditor.project.memo import ANY_FILE
from auditor.project.project import Project
from auditor.project.symbol import Symbol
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
        self._by_symbol: dict[str, dict[Symbol | None, list[Test]]] = {}  # by file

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
        """The files that a run would collect from, those with doctests included."""
        return self.layout.test_files

    @property
    def plugins(self) -> tuple[str, ...]:
        """The repository's files that pytest loads as plugins for every test."""
        return self._support.plugins

    @cached_property
    def tests(self) -> Mapping[str, Test]:
        """By id. Going through them all parses every test file."""
        return TestsById(self.test_files, self.tests_in, self.project.load)

    def files_resting_on(self, paths: Set[str], among: list[str] | None = None) -> list[str]:
        """The test files, or those `among` some others, that are one of some modules or depend on one.

        Few others are parsed to tell.
        """
        return sorted(self._support.resting_on(paths, self.test_files if among is None else among))

    def is_loaded_by_tests(self, path: str) -> bool:
        """Whether it is a test file, or one depends on it."""
        return path in self.test_files or any(self._support.resting_on({path}, self.test_files))

    def tests_around(self, names: Iterable[str]) -> list[Test]:
        """The tests whose files, or whose helpers and conftests, spell any of some names."""
        spelling = self.project.files_spelling(names, self.project.roles.named_aside)
        return [test for path in self.files_resting_on(spelling) for test in self.tests_in(path)]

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

    def awaits_unmarked(self, path: str) -> bool:
        """Whether something may run the `async def` tests of a file that have no mark for it."""
        if settings_await(self.settings_for(path)) or self.layout.awaits_every_test:
            return True
        loaded = (path, *self.plugins_for(path))
        return any(not AWAITING_WORDS.isdisjoint(self.project.module(each).words) for each in loaded)

    def awaits(self, test: Test) -> bool:
        """Whether pytest may run the body of an `async def` test."""
        return not AWAITING_MARKS.isdisjoint(self.labels(test).every_mark) or self.awaits_unmarked(test.path)

    def tests_in(self, path: str) -> list[Test]:
        if path not in self._tests:
            is_searched = path in self.tree.files and self.layout.runs_over(path)
            self._tests[path] = self.collect(path) if is_searched else []
        return self._tests[path]

    def tests_of(self, symbol: Symbol) -> list[Test]:
        """The tests in a symbol's own file that it is, or whose class it is."""
        if symbol.path not in self._by_symbol:
            found = self._by_symbol[symbol.path] = {}
            for test in self.tests_in(symbol.path):
                for each in (test.function, *test.classes):
                    found.setdefault(each, []).append(test)
        return self._by_symbol[symbol.path].get(symbol, [])

    def collect(self, path: str) -> list[Test]:
        """The tests that any run finds in a file. Unlike `tests_in`, every call records what they depend on."""
        tests: dict[str, Test] = {}
        for search in self.layout.runs_over(path):
            for test in self._found_by(search, path):
                if test.id not in tests or tests[test.id].unconfirmed_reason:
                    tests[test.id] = test
        return list(tests.values())

    def _found_by(self, search: Search, path: str) -> list[Test]:
        tests = []
        if search.holds_doctests(path):
            tests += [test for test in self.doctests_in(path) if not self._why_deselected(test, search.settings)]
        if search.holds_tests(path):
            tests += self._collected(path, search).tests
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
        collected = CollectedModule(self.tests_in(path), self._collected(path, search).reasons)
        return why_not_among(collected, module, qualname)

    def _collected(self, path: str, search: Search) -> CollectedModule:
        return self.project.memo.recall((path, self.plugins, search.key), self._run_collector, path, search.settings)

    def _run_collector(self, path: str, settings: Settings) -> CollectedModule:
        collector = Collector(self.lookups, path, settings, self.item_hook(path))
        collected = CollectedModule([], collector.reasons)
        for test in collector.tests:
            if reason := self._why_deselected(test, settings):
                collected.reasons[test.qualname] = reason
            else:
                collected.tests.append(test)
        return collected

    def _why_deselected(self, test: Test, settings: Settings) -> str | None:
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
    patterns = tuple(dict.fromkeys(pattern for settings in every for pattern in settings.get("python_files")))
    testpaths = tuple(path for settings in every for path in settings.testpaths)
    misnamed = tuple(path for path in layout.test_code if not matches(path, patterns))
    patterns += misnamed
    if testpaths:
        testpaths += (*(start for search in layout.other_searches for start in sorted(search.starts)), *misnamed)
    return Project(
        tree,
        store,
        pythonpath=tuple(path for settings in every for path in settings.pythonpath),
        test_files=patterns,
        testpaths=testpaths,
        doctested=layout.doctested,
        previous=reusable,
    )
