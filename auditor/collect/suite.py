"""The suite of one tree as pytest would collect it, worked out without running anything."""

from collections.abc import Container, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.collect import fixtures, marks
from auditor.collect.collector import Collector, Test
from auditor.collect.doctests import module_doctests, text_doctests
from auditor.collect.fixtures import Fixture
from auditor.collect.lookups import Lookups, never_runs
from auditor.collect.marks import Mark
from auditor.collect.plugins import declared_plugins, plugin_files
from auditor.collect.presumed import item_hook
from auditor.collect.search import Layout
from auditor.collect.selection import Labels, deselection, selects_all
from auditor.collect.settings import Settings, join
from auditor.git.tree import SYMLINK, Tree
from auditor.project.layout import folders_above
from auditor.project.memo import ANY_FILE
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Module
from auditor.syntax.nodes import keyword, walk
from auditor.syntax.store import SyntaxStore

if TYPE_CHECKING:
    from auditor.symbolic.session.builder import NormalFormBuilder

Collected = tuple[list[Test], dict[str, str]]  # a file's tests, and why each other qualname yields none


class Suite:
    """Everything is computed on demand. `previous`, the suite of any other tree, lends what still holds."""

    def __init__(self, tree: Tree, store: SyntaxStore, previous: "Suite | None" = None) -> None:
        self.tree, self.store = tree, store
        self.layout: Layout
        if previous and previous.layout.outlasts(previous.tree, tree, tree.changes(previous.tree)):
            self.layout = previous.layout
        else:
            self.layout = Layout(tree, store, previous.layout if previous else None)
        self.settings = self.layout.all_settings[""]
        every = [search.settings for search in self.layout.searches.values()]
        is_alike = previous is not None and previous.layout.outline == self.layout.outline
        self.project: Project = Project(
            tree,
            store,
            pythonpath=tuple(path for each in every for path in each.pythonpath),
            test_files=tuple(dict.fromkeys(pattern for each in every for pattern in each.get("python_files"))),
            testpaths=tuple(path for each in every for path in each.testpaths),
            previous=previous.project if previous and is_alike else None,
        )
        self.lookups = Lookups(self.project)
        self._recall = self.project.memo.recall
        self._tests: dict[str, list[Test]] = {}
        self._support: dict[str, frozenset[str]] = {}

    def bare(self) -> "Suite":
        """The same suite without its normal forms, which can take hundreds of megabytes."""
        return Suite(self.tree, self.store, self)

    @property
    def test_files(self) -> list[str]:
        """The files that pytest would collect from, those with doctests included."""
        return self.layout.test_files

    @cached_property
    def tests(self) -> dict[str, Test]:
        self.store.load(self.tree.files[path] for path in self.test_files if path.endswith(".py"))
        return {test.id: test for path in self.test_files for test in self.tests_in(path)}

    @cached_property
    def forms(self) -> "NormalFormBuilder":
        from auditor.symbolic.session.builder import NormalFormBuilder

        return NormalFormBuilder(self)

    def settings_for(self, path: str) -> Settings:
        return self.layout.search_for(path).settings

    def tests_in(self, path: str) -> list[Test]:
        if path not in self._tests:
            is_seen = path in self.tree.files and not self.layout.search_for(path).why_passed_over(path)
            self._tests[path] = self.collect(path) if is_seen else []
        return self._tests[path]

    def collect(self, path: str) -> list[Test]:
        """The tests in a file that pytest does not pass over. Unlike `tests_in`, it notes what they rest on."""
        search = self.layout.search_for(path)
        doctests = self.doctests_in(path) if search.holds_doctests(path) else ()
        tests = self._collected(path)[0] if search.holds_tests(path) else ()
        return [*(test for test in doctests if not self._why_deselected(test)), *tests]

    def doctests_in(self, path: str) -> list[Test]:
        """Whether or not the settings collect them."""
        self.project.memo.note(path, *([ANY_FILE] if self.tree.mode(path) == SYMLINK else ()))
        return module_doctests(self.project, path) if path.endswith(".py") else text_doctests(self.tree, path)

    def _collected(self, path: str) -> Collected:
        return self._recall((path, self.plugins, "collected"), self._run_collector, path)

    def _run_collector(self, path: str) -> Collected:
        collector = Collector(self.lookups, path, self.settings_for(path), self.item_hook(path))
        tests = []
        for test in collector.tests:
            if reason := self._why_deselected(test):
                collector.reasons[test.id[len(path) + 2 :].replace("::", ".")] = reason
            else:
                tests.append(test)
        return tests, collector.reasons

    def _why_deselected(self, test: Test) -> str | None:
        settings = self.settings_for(test.path)
        found = None if selects_all(settings) else deselection(settings, test.id, self.labels(test))
        return found.reason if found and found.certain else None

    def why_uncollected(self, path: str, qualname: str) -> str | None:
        """Why a def that is written in a file doesn't run as a test. None if it does, or is not there."""
        if path not in self.tree.files:
            return None
        search = self.layout.search_for(path)
        if not path.endswith(".py"):
            return search.why_passed_over(path)
        module = self.project.module(path)
        qualname = qualname.replace("::", ".")
        written = [each for each in module.definitions() if each.qualname == qualname and each.kind == "function"]
        if not written:
            return _why_nested(module, qualname)
        if reason := search.why_passed_over(path):
            return reason
        if not search.holds_tests(path):
            return "its file's name does not match python_files"
        tests, reasons = self._collected(path)
        if all(any(test.definition is each for test in tests) for each in written):
            return None
        names = qualname.split(".")
        for length in range(len(names) + 1):
            if reason := reasons.get(".".join(names[:length])):
                return reason
        if any(never_runs(each.conditions) for each in module.definitions() if each.name in names):
            return "it is defined in a block that never runs"
        return f"a later binding of {' or '.join(reversed(names))} replaces it"

    def conftests(self, path: str) -> list[str]:
        """Those that apply to a file, outermost first."""
        return self.layout.search_for(path).conftests(path)

    @cached_property
    def plugins(self) -> tuple[str, ...]:
        """The repository's files that pytest loads as plugins for every test."""
        found = []
        for root, search in self.layout.searches.items():
            names = [*search.settings.arguments.all("-p"), *self.layout.registered_plugins(root)]
            found += plugin_files(self.lookups, join(root, "conftest.py"), [n for n in names if ":" not in n])
        modules = [path for path in self.test_files if path.endswith(".py")]
        self.store.load(self.tree.files[path] for path in modules)
        # A plugin that a test module declares serves the whole run too.
        for path in (*self.layout.conftests, *modules):
            if "pytest_plugins" in self.project.module(path).bindings:
                found += plugin_files(self.lookups, path, declared_plugins(self.lookups, path))
        return tuple(dict.fromkeys(found))

    def plugins_for(self, path: str) -> list[str]:
        return [*self.plugins, *self.conftests(path)]

    def item_hook(self, path: str) -> str | None:
        return item_hook(self.lookups, self.plugins_for(path))

    def _providers(self, path: str) -> list[str]:
        """The files whose fixtures a test file sees, outermost first."""
        self.project.memo.note(path)
        return [*self.plugins_for(path), *([path] if path.endswith(".py") else [])]

    def _packages(self, path: str) -> list[str]:
        return [f"{at}/__init__.py" for at in folders_above(path) if at in self.project.layout.packages][::-1]

    def support_files(self, path: str) -> frozenset[str]:
        """The test-side modules that a test file rests on: conftests, plugins, packages and helpers."""
        if path not in self._support:
            self._support[path] = self._recall((path, self.plugins, "support"), self._find_support, path)
        return self._support[path]

    def _find_support(self, path: str) -> frozenset[str]:
        packages = [init for init in self._packages(path) if self.project.role(init) != "production"]
        pending = [*self._providers(path), *packages]
        seen = set(pending)
        while pending:
            fresh = self._helpers(pending.pop()) - seen
            seen |= fresh
            pending += fresh
        return frozenset(seen - {path})

    def _helpers(self, path: str) -> set[str]:
        imported = self.project.imports(path)
        return {each for each in imported if each.endswith(".py") and self.project.role(each) != "production"}

    def _visible(self, test: Test) -> list[dict[str, Fixture]]:
        """Each holder of fixtures around a test, outermost first."""
        return self._recall((test.path, test.classes, self.plugins, "visible"), self._find_visible, test)

    def _find_visible(self, test: Test) -> list[dict[str, Fixture]]:
        holders = []
        for path in (*self._packages(test.path), *self._providers(test.path)):
            is_package = path.endswith("__init__.py") and path not in (test.path, *self.plugins)
            offered = self.lookups.once(fixtures.package_fixtures if is_package else fixtures.module_fixtures, path)
            if not is_package and path != test.path:
                offered = {name: each for name, each in offered.items() if not each.xunit}
            holders.append(offered)
        return holders + [fixtures.class_fixtures(self.lookups, cls) for cls in test.classes]

    def fixture(self, test: Test, name: str, overriding: Fixture | None = None) -> Fixture | None:
        """The fixture that `name` means for a test; with `overriding`, the one that this fixture hides."""
        return _pick(self._visible(test), name, overriding)

    def automatic(self, test: Test) -> list[Fixture]:
        """What runs around a test unasked: autouse fixtures, xunit set-up and the settings' `usefixtures`."""
        return self._recall((test.path, test.classes, self.plugins, test.kind), self._find_automatic, test)

    def _find_automatic(self, test: Test) -> list[Fixture]:
        found = [self.fixture(test, name) for name in self.settings_for(test.path).get("usefixtures")]
        for each in (each for holder in self._visible(test) for each in holder.values() if each.autouse):
            if not each.xunit:
                found.append(self.fixture(test, each.name))
            elif _xunit_applies(each.name, test):
                found.append(each)
        return list({each.symbol: each for each in found if each}.values())

    def fixtures_of(self, test: Test) -> list[Fixture]:
        """Every fixture in the repository that a test uses, directly or not."""
        wanted = fixtures.requested_names(test.definition) if test.definition and test.kind == "function" else []
        given: set[str] = set()
        for name, mark in self._named_marks(test):
            if name == "usefixtures" and mark.node[0] == "call":
                wanted += [each[1] for each in mark.node[2] if each[0] == "str"]
            elif name == "parametrize" and mark.node[0] == "call" and not keyword(mark.node, "indirect"):
                texts = [each[1] for each in walk(keyword(mark.node, "argnames", 0) or ()) if each[0] == "str"]
                given.update(word.strip() for text in texts for word in text.split(","))
        key = test.path, test.classes, self.plugins, test.kind, tuple(wanted), frozenset(given)
        return self._recall(key, self._follow_requests, test, wanted, given)

    def _follow_requests(self, test: Test, wanted: list[str], given: set[str]) -> list[Fixture]:
        asked = (self.fixture(test, name) for name in wanted if name not in given)
        return list(self.with_requested(test, (*self.automatic(test), *asked), given).values())

    def with_requested(
        self, test: Test, start: Iterable[Fixture | None], given: Container[str] = ()
    ) -> dict[Symbol, Fixture]:
        """Some fixtures, and all that they ask for in turn, but for the names that rows give."""
        holders, pending = self._visible(test), list(start)
        found: dict[Symbol, Fixture] = {}
        for each in pending:
            if each is not None and each.symbol not in found:
                found[each.symbol] = each
                names = [] if each.xunit else fixtures.requested_names(each.definition)
                pending += [_pick(holders, n, each if n == each.name else None) for n in names if n not in given]
        return found

    def marks(self, test: Test) -> list[Mark]:
        """Marks and decorators from outside the def: its module's, its classes', and those applied after it."""
        if test.kind == "doctest":
            return []
        return [
            mark
            for path, qualname in marks.marked_symbols(self.lookups, test)
            for mark in self.lookups.once(marks.applied_marks, path).get(qualname, ())
        ]

    def _named_marks(self, test: Test) -> Iterable[tuple[str, Mark]]:
        every = (*marks.own_marks(test), *self.marks(test))
        return filter(None, (marks.read_mark(self.lookups, mark) for mark in every))

    def labels(self, test: Test) -> Labels:
        """The mark names by which `-m`, `-k` or a hook could pick a test out."""
        named = list(self._named_marks(test))
        tables = [mark for name, mark in named if name == "parametrize"]
        on_rows = frozenset(name for mark in tables for name in marks.row_marks(self.lookups, mark))
        return Labels(frozenset(name for name, _ in named), on_rows, bool(tables))


def _pick(holders: list[dict[str, Fixture]], name: str, overriding: Fixture | None = None) -> Fixture | None:
    found = [holder[name] for holder in holders if name in holder and not holder[name].xunit]
    if overriding is not None and overriding.symbol in (symbols := [each.symbol for each in found]):
        found = found[: symbols.index(overriding.symbol)]
    return found[-1] if found else None


def _xunit_applies(name: str, test: Test) -> bool:
    if test.kind == "doctest":
        return False
    if name in fixtures.UNITTEST_XUNIT:
        return test.kind == "unittest"
    return not (name in fixtures.FUNCTION_XUNIT and test.classes)


def _why_nested(module: Module, qualname: str) -> str | None:
    name = qualname.rpartition(".")[2]
    for outer in module.definitions():
        if outer.kind == "function" and any(node[:2] == ("def", name) for node in walk(outer.body)):
            return f"it is defined inside the function {outer.qualname}"
    return None
