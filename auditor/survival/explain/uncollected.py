"""Why pytest no longer runs a test whose text is still there, in its own file or another."""

from collections.abc import Set

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival.successors import Outcome


def why_uncollected(outcome: Outcome, current: Test | None, base: Suite, head: Suite, changed: Set[str]) -> str | None:
    """`current` is the test that has its id at head."""
    test = outcome.test
    modules = [] if current else [path for path in sorted(changed) if path.endswith(".py") and path in head.tree.files]
    if outcome.successors and outcome.successors != [test.id]:
        return None
    if test.kind == "doctest":
        homes = (path for path in modules if any(each.doctest == test.doctest for each in head.doctests_in(path)))
        return next((f"pytest takes no doctests from {path}" for path in homes if path not in head.test_files), None)
    if test.function is None or test.definition is None:
        return None
    if current and base.why_uncollected(*test.function):
        return None  # it had a shadowed namesake all along
    if current and test.classes and test.function.parent != test.classes[-1]:
        return None  # it was inherited, and an override that does less is a weakening
    for path in (test.function.path, *modules):
        for written in head.project.module(path).definitions():
            is_copy = written.kind == "function" and written.meaning == test.definition.meaning
            is_idle = is_copy and (current is None or current.definition is not written)
            if is_idle and (reason := head.why_uncollected(path, written.qualname)):
                return reason
    return None if current else head.why_uncollected(*test.function)
