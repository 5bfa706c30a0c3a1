"""Which of the fixtures that run unasked do the same around every test."""

from collections.abc import Hashable
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture, requested_names
from auditor.collect.lookups import body_words
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.symbolic.session.module_skips import may_skip


class AutomaticFixture(NamedTuple):
    fixture: Fixture
    # It and all the fixtures that it uses, if it shares none of them with the test. Then one run serves every test.
    independent_group: frozenset[Symbol] | None = None


class Planner:
    """Decides how to run the automatic fixtures, once for all the tests that ask for the same things."""

    def __init__(self, suite: Suite, only_skipping: bool) -> None:
        self._suite = suite
        self._only_skipping = only_skipping  # leave out the fixtures that can't skip the test
        self._plans: dict[Hashable, list[AutomaticFixture]] = {}

    def plan(self, test: Test, asked: tuple[str, ...], given: frozenset[str]) -> list[AutomaticFixture]:
        """The test asks for some fixtures by name, and its rows give other names their values."""
        key = test.path, test.classes, test.kind, asked, given
        if key not in self._plans:
            self._plans[key] = self._make_plan(test, asked, given)
        return self._plans[key]

    def _make_plan(self, test: Test, asked: tuple[str, ...], given: frozenset[str]) -> list[AutomaticFixture]:
        suite = self._suite
        automatic = suite.automatic(test)
        if self._only_skipping:
            automatic = [each for each in automatic if any(map(may_skip_test, self._group(test, each).values()))]
        if not automatic:
            return []
        tied = [fixture for fixture in automatic if is_tied_to_test(fixture, test)]
        tests_own = suite.with_requested(test, [*tied, *[suite.fixture(test, name) for name in asked]])
        plan = []
        for fixture in automatic:
            group = self._group(test, fixture)
            names = {name for each in group.values() for name in (each.name, *requested_names(each.definition))}
            is_independent = tests_own.keys().isdisjoint(group) and given.isdisjoint(names)
            plan.append(AutomaticFixture(fixture, frozenset(group) if is_independent else None))
        return plan

    def _group(self, test: Test, fixture: Fixture) -> dict[Symbol, Fixture]:
        return self._suite.with_requested(test, [fixture])


def may_skip_test(fixture: Fixture) -> bool:
    return may_skip(body_words(fixture.definition))


def is_tied_to_test(fixture: Fixture, test: Test) -> bool:
    """Whether an automatic fixture may hand a test values, through `self` or a global."""
    if fixture.xunit or fixture.symbol.parent.qualname:
        return True
    channels = ("global", "cls", "instance") if test.classes else ("global",)
    return not body_words(fixture.definition).isdisjoint(channels)
