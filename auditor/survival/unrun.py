"""What a patch did to the tests that no known command runs."""

from collections.abc import Mapping, Set

from msgspec.structs import replace

from auditor.collect.suite import Suite
from auditor.collect.unrun import UNRUN, ChosenTests, unrun_files_using, unrun_tests
from auditor.project.symbol import Symbol
from auditor.survival.compare import compare_suites
from auditor.survival.model import Loss
from auditor.survival.reasons import Doubt


def unrun_losses(base: Suite, head: Suite, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> list[Loss]:
    """They are compared apart from the suite, so that they never stand in for a test that runs."""
    paths = changed | unrun_files_using(base, changed)
    old = unrun_tests(base, paths)
    if not old:
        return []
    new = [*unrun_tests(head, paths), *(test for path in sorted(paths) for test in head.tests_in(path))]
    losses = compare_suites(ChosenTests(base, old), ChosenTests(head, new), changed, renames).losses
    ids = {test.id for test in old}
    return [
        replace(loss, doubt=Doubt.UNCONFIRMED_TEST, detail=f"{loss.detail} ({UNRUN})")
        for loss in losses
        if loss.kind != "harness" and loss.tests and ids.issuperset(loss.tests)
    ]
