"""Old tests that unittest or Django's runner no longer loads, although the command is as it was."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.discovery import LOAD_TESTS
from auditor.collect.lookups import body_words
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding
from auditor.harness.model import HarnessChange, may_change
from auditor.harness.running import at_risk, left_out, run_with, surviving
from auditor.project.layout import file_name, folder_of, is_within
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Attribute, Call, Name, Return
from auditor.syntax.printing import show
from auditor.syntax.queries import walk

_RUNS_SETUP_TEST = re.compile(r"setup\.py( -\S+)* test( -[qv]\S*)*$").search
_NAMES_TESTS = re.compile(r"(?!tests?$|addTest|loadTests|TestLoader|defaultTestLoader|unittest).*[Tt]est").match


def discovery_changes(both: Comparison) -> Iterator[HarnessChange]:
    """pytest may still collect these tests, so they stay in the suite and nothing else would notice."""
    for path in sorted(both.changed):
        if file_name(path) == "setup.py":
            yield from _narrower_test_suite(both, path)
    if not both.base.layout.uses_unittest:
        return
    modules = sorted(path for path in both.changed if path.endswith(".py"))
    if _may_unload(both, modules):
        yield from _no_longer_loaded(both)
    for path in modules:
        yield from _load_tests_changes(both, path)
        yield from _smaller_suites(both, path)


def _narrower_test_suite(both: Comparison, path: str) -> Iterator[HarnessChange]:
    """`setup.py test` loads the package or module that `test_suite` names, or else all that it can find."""
    folder = folder_of(path)
    old, new = (tuple(suite.project.packaging(folder).setup_argument("test_suite")) for suite in (both.base, both.head))
    if old == new or not any(map(_RUNS_SETUP_TEST, both.new_commands.unfollowed_steps())):
        return
    before, after = run_with(both.base, folder, old, "django"), run_with(both.head, folder, new, "django")
    others = [both.new_commands.run(command) for command in both.new_commands.in_ci() if command.counts]
    runs = [after, *others]
    for exclusion, ids in left_out(before, runs, surviving(before, both.head, at_risk(before, runs))).items():
        # It may name a function that loads them all.
        yield left_out_finding(both, replace(exclusion, certain=False), ids, path, "`setup.py test`")


def _may_unload(both: Comparison, modules: list[str]) -> bool:
    """Whether a package came or went, or the patch edits test code that another runner than pytest loads."""
    base = both.base
    if any(
        path.endswith("__init__.py") and (path in base.tree.files) != (path in both.head.tree.files) for path in modules
    ):
        return True
    edited = base.files_resting_on({path for path in modules if base.project.role(path) == "test"})
    searches = [search for search in base.layout.command_searches if search.settings.runner != "pytest"]
    return any(search.holds_tests(path) for search in searches for path in edited)


def _no_longer_loaded(both: Comparison) -> Iterator[HarnessChange]:
    old_commands = both.old_commands.in_ci() or both.old_commands.everywhere
    new_commands = both.new_commands.in_ci() or both.new_commands.everywhere
    new_runs = [both.new_commands.run(command) for command in new_commands if command.counts]
    distinct = {both.old_commands.run(each): each for each in old_commands if each.counts and each.runner != "pytest"}
    for old_run, command in distinct.items():
        pairs = [(test, both.head.tests[test.id]) for test in old_run.tests if test.id in both.head.tests]
        for exclusion, ids in left_out(old_run, [both.new_commands.run(command), *new_runs], pairs).items():
            yield left_out_finding(both, exclusion, ids, both.head.tests[ids[0]].path, f"`{command.text}`")


def _load_tests_changes(both: Comparison, path: str) -> Iterator[HarnessChange]:
    """A `load_tests` function decides which tests of its module or package run."""
    old = [each.meaning for each in both.base.project.module(path).live(LOAD_TESTS)]
    for hook in both.head.project.module(path).live(LOAD_TESTS):
        is_package = path.endswith("/__init__.py")
        if hook.meaning in old or (_only_adds(hook) and not is_package):  # A package's is given no tests to add to.
            continue
        scope = folder_of(path) if is_package else path
        if ids := both.old(test for test in both.head.tests.values() if is_within(test.path, scope)):
            yield HarnessChange(
                path=path,
                qualname=LOAD_TESTS,
                statement=hook.node,
                message=f"{LOAD_TESTS} in {path} chooses the tests anew. {may_change(ids)}",
                after=show(hook.node),
                tests=ids,
                subject=f"{path}::{LOAD_TESTS}",
            )


def _smaller_suites(both: Comparison, path: str) -> Iterator[HarnessChange]:
    """A function that builds a `TestSuite` by hand may be all that a command runs."""
    if both.vanished or both.head.project.role(path) == "production":
        return  # A test that is gone has a finding of its own.
    for new in both.head.project.module(path).ordered:
        if new.name == LOAD_TESTS or "TestSuite" not in body_words(new):
            continue
        old = both.base.project.module(path).live(new.name)
        if lost := sorted({word for each in old for word in body_words(each) - body_words(new) if _NAMES_TESTS(word)}):
            yield HarnessChange(
                path=path,
                qualname=new.name,
                message=f"{new.name} in {path} builds a suite of tests, and no longer names {lost[0]}.",
                before=" ".join(lost),
                subject=f"{path}::{new.name}",
            )


def _only_adds(hook: Definition) -> bool:
    """Whether it returns the suite that it is given, having done nothing to it but add tests."""
    if hook.function is None or len(hook.function.parameters) < 2:
        return False
    _loader, given, *_ = hook.function.parameters
    suite = Name(given.name)
    nodes = list(walk(hook.body))
    returns = [node for node in nodes if isinstance(node, Return)]
    adders = (Attribute(suite, "addTest"), Attribute(suite, "addTests"))
    additions = [node for node in nodes if isinstance(node, Call) and node.function in adders]
    return set(returns) == {Return(suite)} and nodes.count(suite) == len(returns) + len(additions)
