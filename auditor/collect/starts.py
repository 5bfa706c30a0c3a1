"""Where a test starts in the name graph: its function, classes, fixtures and modules."""

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.reach.vertices import Links, Step, held
from auditor.syntax.uses import Uses, uses_in


def starts_in(suite: Suite, path: str) -> dict[str, Links]:
    return {test.id: _links_of_test(suite, test) for test in suite.collect(path)}


def _links_of_test(suite: Suite, test: Test) -> Links:
    links = Links()
    fixtures = suite.fixtures_of(test)
    links.edges.update(fixture.symbol for fixture in fixtures)
    for definition in (test.definition, *(fixture.definition for fixture in fixtures)):
        if definition and b"getfixturevalue" in definition.node[4][1]:
            names = Uses(*definition.uses).strings + uses_in(definition.decorators).strings
            links.edges.update(found.symbol for name in names if (found := suite.fixture(test, name)))
    links.edges.update(Symbol(path, "") for path in (test.path, *suite.conftests(test.path)) if path.endswith(".py"))
    links.edges.update(held(Symbol(path, "")) for path in suite.plugins)
    links.edges.update(map(held, test.classes))
    if test.kind == "doctest":
        links.edges.add(Step("doctest", Symbol(test.path, ""), test.doctest or ""))
    elif test.function:
        links.edges.add(test.function)
        links.edges.add(Symbol(test.path, test.id[len(test.path) + 2 :].replace("::", ".")))
        links.edges.add(Symbol(test.path, "pytestmark"))
    return links
