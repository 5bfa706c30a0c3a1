"""Old tests that a plain `pytest` never ran, and that the patch takes out of the suite without touching them."""

from collections.abc import Iterator, Set

from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, some_tests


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
    run, *_ = base.layout.other_runs[first.path]
    reason = run.at(head.tree).why_passed_over(first.path) or "the command that did is changed or gone"
    yield HarnessChange(
        path=first.path,
        message=f"No known test command runs {some_tests(ids)} any more: {reason}.",
        remedy="Let the tests run again, or have a reviewer approve leaving them out.",
        after=reason,
        tests=ids,
        subject="suite",
        content=" ".join(ids),
    )
