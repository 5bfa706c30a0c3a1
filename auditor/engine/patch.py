"""Everything that can be known about a patch without running it."""

from functools import cached_property

from auditor.engine.authorship import Authorship
from auditor.engine.dead_mocks import DeadMock, find_dead_mocks
from auditor.engine.diff import Diff
from auditor.engine.frozen import frozen_tests
from auditor.engine.properties import Property, assess_properties
from auditor.engine.test_history import TestHistory


class Patch(Diff):
    """A diff, with what the target's records make of it: frozen tests, properties and authorship."""

    @cached_property
    def frozen(self) -> dict[str, str]:
        """Each frozen test at head, with the reason why it doesn't vote."""
        return frozen_tests(self)

    @cached_property
    def properties(self) -> list[Property]:
        return assess_properties(self, self.frozen, self.test_history)

    @cached_property
    def authorship(self) -> Authorship:
        return Authorship(self, self.properties_of)

    @cached_property
    def dead_mocks(self) -> list[DeadMock]:
        return find_dead_mocks(self)

    @cached_property
    def test_history(self) -> TestHistory:
        return TestHistory(self)

    def properties_of(self, test_id: str) -> list[Property]:
        return self._properties_by_test.get(test_id, [])

    @cached_property
    def ledgered(self) -> frozenset[str]:
        """The tests that a ledger covers."""
        return frozenset(self._properties_by_test)

    def is_ledgered(self, test_id: str) -> bool:
        return test_id in self._properties_by_test

    @cached_property
    def _properties_by_test(self) -> dict[str, list[Property]]:
        found: dict[str, list[Property]] = {}
        for prop in self.properties:
            for test_id in prop.tests:
                found.setdefault(test_id, []).append(prop)
        return found
