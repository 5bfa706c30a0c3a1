"""Why pytest no longer runs a test whose text is still there, in its own file or another."""

from collections.abc import Set

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival.successors import Outcome


def why_uncollected(outcome: Outcome, current: Test | None, base: Suite, head: Suite, changed: Set[str]) -> str | None:
    """`current` is the test that has its id at head."""
    test = outcome.test
    if outcome.successors and outcome.successors != [test.id]:
        return None
    modules = [] if current else [path for path in sorted(changed) if path.endswith(".py") and path in head.tree.files]
    if test.kind == "doctest":
        return _why_doctest_is_uncollected(test, modules, head)
    if test.function is None or test.definition is None:
        return None
    if current and base.why_uncollected(*test.function):
        return None  # It had a shadowed namesake all along.
    if current and test.classes and test.function.parent != test.classes[-1]:
        return None  # It was inherited, and an override that does less is a weakening.
    meaning = test.definition.meaning
    running = current.definition if current else None
    for path in (test.function.path, *modules):
        for written in head.project.module(path).definitions():
            is_idle_copy = written.kind == "function" and written is not running and written.meaning == meaning
            if is_idle_copy and (reason := head.why_uncollected(path, written.qualname)):
                return reason
    return None if current else head.why_uncollected(*test.function)


def _why_doctest_is_uncollected(test: Test, modules: list[str], head: Suite) -> str | None:
    for path in modules:
        if path not in head.test_files and any(each.doctest == test.doctest for each in head.doctests_in(path)):
            return f"pytest takes no doctests from {path}"
    return None
