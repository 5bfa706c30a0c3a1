"""Where a test starts in the name graph: its function, classes, fixtures and modules."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.lookups import body_words
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.reach.vertices import Access, Links, held
from auditor.syntax.module import Definition
from auditor.syntax.use_finder import uses_in


def starts_in(suite: Suite, path: str) -> dict[str, Links]:
    return {test.id: links_of_test(suite, test) for test in suite.collect(path)}


def links_of_test(suite: Suite, test: Test) -> Links:
    links = links_of_imports(suite, test)
    edges = links.edges
    if test.definition:
        edges.update(_fetched_fixtures(suite, test, test.definition))
    for fixture in suite.fixtures_of(test):
        edges.add(fixture.symbol)
        edges.update(_fetched_fixtures(suite, test, fixture.definition))
    edges.update(map(held, test.classes))
    if test.kind == "doctest":
        edges.add(Access("doctest", Symbol(test.path, ""), test.doctest or ""))
    elif test.function:
        edges.update((test.function, Symbol(test.path, test.qualname), Symbol(test.path, "pytestmark")))
    return links


def links_of_imports(suite: Suite, test: Test) -> Links:
    """What is loaded before a test runs."""
    links = Links()
    links.edges.update(Symbol(path, "") for path in (test.path, *suite.conftests(test.path)) if path.endswith(".py"))
    links.edges.update(held(Symbol(path, "")) for path in suite.plugins)
    return links


def _fetched_fixtures(suite: Suite, test: Test, function: Definition) -> Iterator[Symbol]:
    """The fixtures that a function may get by `request.getfixturevalue`: any that one of its strings names."""
    if "getfixturevalue" not in body_words(function):
        return
    for name in function.uses.strings + uses_in(function.decorators).strings:
        if fixture := suite.fixture(test, name):
            yield fixture.symbol
