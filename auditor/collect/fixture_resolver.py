"""Which fixtures a test gets: by name, automatically, and through other fixtures."""

from collections.abc import Container, Iterable

from auditor.collect.collector import Test
from auditor.collect.fixtures import (
    FUNCTION_XUNIT,
    UNITTEST_XUNIT,
    Fixture,
    Offered,
    class_fixtures,
    module_fixtures,
    package_fixtures,
    requested_names,
)
from auditor.collect.lookups import Lookups
from auditor.collect.marks import named_marks
from auditor.collect.suite_layout import SuiteLayout
from auditor.collect.support import SupportFiles
from auditor.project.memo import Memo
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call
from auditor.syntax.queries import keyword, walk
from auditor.syntax.tree import Str


class FixtureResolver:
    """Answers are cached by the test's file and classes, so neighbouring tests share them."""

    def __init__(self, memo: Memo, lookups: Lookups, layout: SuiteLayout, support: SupportFiles) -> None:
        self._recall = memo.recall
        self._lookups = lookups
        self._layout = layout
        self._support = support

    def named(self, test: Test, name: str, overriding: Fixture | None = None) -> Fixture | None:
        """The fixture that `name` means for a test; with `overriding`, the one that this fixture hides."""
        return _innermost(self._visible(test), name, overriding)

    def automatic(self, test: Test) -> list[Fixture]:
        """What runs around a test unasked: autouse fixtures, xunit set-up and the settings' `usefixtures`."""
        key = test.path, test.classes, self._support.plugins, test.kind
        return self._recall(key, self._find_automatic, test)

    def used_by(self, test: Test) -> list[Fixture]:
        """Every fixture in the repository that a test uses, directly or not."""
        requested = []
        if test.definition and test.kind == "function":
            requested += requested_names(test.definition)
        parametrized: set[str] = set()
        for name, mark in named_marks(self._lookups, test):
            if not isinstance(mark.node, Call):
                continue
            if name == "usefixtures":
                requested += [argument.value for argument in mark.node.args if isinstance(argument, Str)]
            elif name == "parametrize":
                parametrized.update(_directly_parametrized(mark.node))
        key = test.path, test.classes, self._support.plugins, test.kind, tuple(requested), frozenset(parametrized)
        return self._recall(key, self._find_used, test, requested, parametrized)

    def with_requested(
        self, test: Test, start: Iterable[Fixture | None], given: Container[str] = ()
    ) -> dict[Symbol, Fixture]:
        """Some fixtures, and all that they ask for in turn, except for the names that are `given` by `parametrize`."""
        visible = self._visible(test)
        found: dict[Symbol, Fixture] = {}
        pending = list(start)
        for fixture in pending:
            if fixture is None or fixture.symbol in found:
                continue
            found[fixture.symbol] = fixture
            if fixture.xunit:
                continue
            for name in requested_names(fixture.definition):
                if name not in given:
                    overriding = fixture if name == fixture.name else None
                    pending.append(_innermost(visible, name, overriding))
        return found

    def _find_used(self, test: Test, requested: list[str], parametrized: set[str]) -> list[Fixture]:
        named = [self.named(test, name) for name in requested if name not in parametrized]
        return list(self.with_requested(test, [*self.automatic(test), *named], parametrized).values())

    def _find_automatic(self, test: Test) -> list[Fixture]:
        settings = self._layout.search_for(test.path).settings
        found = [self.named(test, name) for name in settings.get("usefixtures")]
        autouse = [fixture for offered in self._visible(test) for fixture in offered.values() if fixture.autouse]
        for fixture in autouse:
            if not fixture.xunit:
                found.append(self.named(test, fixture.name))  # An inner fixture may override it.
            elif _xunit_applies(fixture.name, test):
                found.append(fixture)
        return list({fixture.symbol: fixture for fixture in found if fixture}.values())

    def _visible(self, test: Test) -> list[Offered]:
        """What each module and class around a test offers, outermost first."""
        return self._recall((test.path, test.classes, self._support.plugins, "visible"), self._find_visible, test)

    def _find_visible(self, test: Test) -> list[Offered]:
        paths = [*self._support.packages_above(test.path), *self._support.fixture_providers(test.path)]
        by_modules = [self._offered_to(test, path) for path in paths]
        return by_modules + [class_fixtures(self._lookups, cls) for cls in test.classes]

    def _offered_to(self, test: Test, path: str) -> Offered:
        if path == test.path:
            return self._lookups.once(module_fixtures, path)
        if path.endswith("__init__.py") and path not in self._support.plugins:
            return self._lookups.once(package_fixtures, path)
        # pytest doesn't call the xunit functions of a conftest or plugin.
        offered = self._lookups.once(module_fixtures, path)
        return {name: fixture for name, fixture in offered.items() if not fixture.xunit}


def _innermost(visible: list[Offered], name: str, overriding: Fixture | None) -> Fixture | None:
    """The innermost fixture with a name, looking only outside `overriding` if that is one of them."""
    innermost = None
    for offered in visible:
        fixture = offered.get(name)
        if fixture is None or fixture.xunit:
            continue
        if overriding is not None and fixture.symbol == overriding.symbol:
            break
        innermost = fixture
    return innermost


def _directly_parametrized(parametrize: Call) -> list[str]:
    """The names that a `parametrize` gives values to in place of any fixture."""
    names = keyword(parametrize, "argnames", 0)
    if names is None or keyword(parametrize, "indirect"):
        return []
    return [name.strip() for node in walk(names) if isinstance(node, Str) for name in node.value.split(",")]


def _xunit_applies(name: str, test: Test) -> bool:
    if test.kind == "doctest":
        return False
    if name in UNITTEST_XUNIT:
        return test.kind == "unittest"
    return not (name in FUNCTION_XUNIT and test.classes)
