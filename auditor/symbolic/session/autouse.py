"""Which of the fixtures that run unasked do the same around every test."""

from collections.abc import Iterable, Set

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture, requested_names
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.library import may_skip
from auditor.syntax.nodes import pack

# Each automatic fixture, with all that it uses if it shares none of that with the test.
Plan = list[tuple[Fixture, frozenset[Symbol] | None]]


def plan_automatic(suite: Suite, test: Test, asked: Iterable[str], given: Set[str], only_skipping: bool) -> Plan:
    """The test asks for some fixtures by name, and its rows give other names their values."""
    automatic = suite.automatic(test)
    if only_skipping:
        closures = ((each, suite.with_requested(test, [each])) for each in automatic)
        automatic = [each for each, closure in closures if any(map(may_skip_test, closure.values()))]
    tied = [each for each in automatic if is_tied_to_test(each, test)]
    own = suite.with_requested(test, [*tied, *(suite.fixture(test, name) for name in asked)]) if automatic else {}
    plan: Plan = []
    for fixture in automatic:
        closure = suite.with_requested(test, [fixture])
        names = {name for each in closure.values() for name in (each.name, *requested_names(each.definition))}
        is_alone = own.keys().isdisjoint(closure) and given.isdisjoint(names)
        plan.append((fixture, frozenset(closure) if is_alone else None))
    return plan


def may_skip_test(fixture: Fixture) -> bool:
    return may_skip(fixture.definition.node[4][1])


def is_tied_to_test(fixture: Fixture, test: Test) -> bool:
    """Whether an automatic fixture may hand a test values, through `self` or a global."""
    if fixture.xunit or fixture.symbol.parent.qualname:
        return True
    words = ("global", "cls", "instance") if test.classes else ("global",)
    return any(pack(word) in fixture.definition.node[4][1] for word in words)
