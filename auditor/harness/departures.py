"""Old tests that a plain `pytest` never ran, and that the patch takes out of the suite without touching them."""

from collections.abc import Iterator, Set

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, some_tests
from auditor.harness.running import Run
from auditor.project.layout import is_within


def departures(both: Comparison, reported: Set[str]) -> Iterator[HarnessChange]:
    """The last resort, for causes that no other finder knows. `reported` are the tests that those have named."""
    base, head = both.base, both.head
    if base.layout is head.layout:
        return
    gone = []
    for path in sorted(base.layout.other_runs.keys() - both.changed):
        if path not in head.layout.other_runs or base.layout.outline != head.layout.outline:
            left = {test.id for test in head.tests_in(path)}
            gone += [test for test in base.tests_in(path) if test.id not in left and test.id not in reported]
    if not gone:
        return
    first, *_ = gone
    ids = tuple(test.id for test in gone)
    reason = _why_left_out(head, first)
    yield HarnessChange(
        path=first.path,
        message=f"No known test command runs {some_tests(ids)} any more: {reason}.",
        remedy="Let the tests run again, or have a reviewer approve leaving them out.",
        after=reason,
        tests=ids,
        subject="suite",
        content=" ".join(ids),
    )


def _why_left_out(suite: Suite, test: Test) -> str:
    """As the command that comes closest to it would say."""
    searches = suite.layout.command_searches
    around = [search for search in searches if any(is_within(test.path, start) for start in search.starts)]
    exclusions = (Run(suite, search.settings).exclusion(test) for search in around)
    return next((each.reason for each in exclusions if each), "the command that did is changed or gone")
