"""Follow the tests that a record names on the target to the patch's head."""

from collections.abc import Set

from auditor.engine.diff import Diff
from auditor.records.node_ids import path_of


def successors(diff: Diff, tests: Set[str]) -> frozenset[str]:
    """The tests at head that carry on these, under their old ids or new ones."""
    if not tests:
        return frozenset()
    test_changes = diff.test_changes
    paths = {path_of(test) for test in tests}.intersection(diff.head.test_files)
    present = {test.id for path in paths for test in diff.head.tests_in(path) if test.id in tests}
    # An id that now holds another old test's checks is that other test.
    unmoved = {test for test in present if test not in test_changes or not test_changes[test].origins}
    return frozenset(
        unmoved | {test for test, test_change in test_changes.items() if not tests.isdisjoint(test_change.origins)}
    )


def is_patchs_own(diff: Diff, test: str) -> bool:
    test_change = diff.test_changes.get(test)
    return test_change is not None and test_change.kind in ("new", "rewritten")
