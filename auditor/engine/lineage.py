"""Follow the tests that a record names on the target to the patch's head."""

from collections.abc import Set

from auditor.engine.diff import Diff


def successors(diff: Diff, tests: Set[str]) -> frozenset[str]:
    """The tests at head that carry on these, under their old ids or new ones."""
    if not tests:
        return frozenset()
    fates = diff.survival.fates
    paths = {test.partition("::")[0] for test in tests}.intersection(diff.head.test_files)
    present = {test.id for path in paths for test in diff.head.tests_in(path) if test.id in tests}
    # An id that now holds another old test's checks is that other test.
    unmoved = {test for test in present if test not in fates or not fates[test].origins}
    return frozenset(unmoved | {test for test, fate in fates.items() if not tests.isdisjoint(fate.origins)})


def is_patchs_own(diff: Diff, test: str) -> bool:
    fate = diff.survival.fates.get(test)
    return fate is not None and fate.kind in ("new", "rewritten")
