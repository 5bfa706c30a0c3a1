"""What is written as a test although no known command runs it. It has no vote, but an edit to it is compared."""

import re
from collections.abc import Iterable, Set

from msgspec.structs import replace

from auditor.collect.collector import Collector, Test
from auditor.collect.commands.command_files import is_service, may_hold_commands
from auditor.collect.lookups import body_words
from auditor.collect.other_styles import decorated_checks, described_checks, script_checks
from auditor.collect.search import matches
from auditor.collect.selection import selects_all
from auditor.collect.settings import DEFAULTS
from auditor.collect.suite import Suite
from auditor.project.layout import file_name, folder_of, folders_above

UNRUN = "no known test command runs it"

_DOCTEST_RUNNERS = frozenset({"testmod", "testfile", "DocTestSuite", "DocFileSuite", "DocTestFinder", "Sybil"})
_DOCTEST_FILES = (".py", ".rst", ".md", ".txt")
_DOCTEST_COMMAND = re.compile(r"(-[bM]|--builder|make\b.*)\W+doctest\b|\bxdoctest\b").search
_NAMED_LIKE_CHECKS = re.compile(r"test|(.*_)?(tests?|smoke|e2e)[_.]").match


class ChosenTests(Suite):
    """A suite's tree, with just the given tests in it."""

    def __init__(self, suite: Suite, tests: Iterable[Test]) -> None:
        super().__init__(suite.tree, suite.store, suite)
        self._chosen: dict[str, list[Test]] = {}
        for test in tests:
            self._chosen.setdefault(test.path, []).append(test)

    @property
    def test_files(self) -> list[str]:
        return sorted(self._chosen)

    def tests_in(self, path: str) -> list[Test]:
        return self._chosen.get(path, [])


def unrun_files_using(suite: Suite, changed: Set[str]) -> set[str]:
    """The files that may hold unrun tests, and that use a changed helper or conftest or lie above changed data."""
    edited = {path for path in changed if suite.project.role(path) != "production"} - set(suite.test_files)
    helpers = {path for path in edited if path.endswith(".py")}
    data = [path for path in edited - helpers if suite.project.role(path) == "test"]
    data_folders = {folder for path in data for folder in folders_above(path)}
    if not helpers and not data_folders:
        return set()
    layout = suite.layout
    named = filter(suite.project.roles.is_test_named, suite.project.layout.python)
    partly_run = [path for path in named if not layout.runs_over(path) or not selects_all(suite.settings_for(path))]
    using_helpers = set(suite.files_resting_on(helpers, partly_run) if helpers and partly_run else ())
    return using_helpers.union(path for path in partly_run if folder_of(path) in data_folders)


def unrun_tests(suite: Suite, paths: Iterable[str]) -> list[Test]:
    """Those in some files. A method that a running test inherits is not among them."""
    present = [path for path in sorted(paths) if path in suite.tree.files]
    running = {test.id for path in present for test in suite.tests_in(path)}
    found = [test for path in present for test in _functions_in(suite, path) if test.id not in running]
    if found:
        running_functions = {test.function for test in _may_inherit(suite, present) if test.kind != "doctest"}
        found = [test for test in found if test.function not in running_functions]

    found += [test for path in present if path.endswith(".py") for test in _in_other_styles(suite, path)]

    documents = [path for path in present if path.endswith(_DOCTEST_FILES)]
    doctests = [test for path in documents for test in suite.doctests_in(path) if test.id not in running]
    if doctests and (_calls_doctest(suite) or _builds_doctests(suite)):
        found += doctests
    else:  # A module may run its own.
        found += [
            test
            for test in doctests
            if test.path.endswith(".py") and "testmod" in suite.project.module(test.path).words
        ]
    return [replace(test, unconfirmed_reason=UNRUN) for test in found]


def _may_inherit(suite: Suite, paths: list[str]) -> list[Test]:
    """The running tests whose code may be in these files."""
    files = suite.files_resting_on(set(paths))
    if any(suite.project.role(path) == "production" for path in paths):
        files = suite.test_files
    return [test for path in files for test in suite.tests_in(path)]


def _functions_in(suite: Suite, path: str) -> list[Test]:
    if not path.endswith(".py") or file_name(path) == "conftest.py":
        return []
    settings = suite.layout.plain_search(path).settings
    is_named_so = matches(path, (*DEFAULTS["python_files"], *settings.get("python_files")))
    is_test_code = suite.project.role(path) == "test"
    if not (is_named_so or is_test_code or _NAMED_LIKE_CHECKS(file_name(path))):
        return []
    tests = Collector(suite.lookups, path, settings, hook=None).tests
    if is_named_so and is_test_code:
        return tests
    return list(filter(_is_surely_a_test, tests))


def _in_other_styles(suite: Suite, path: str) -> list[Test]:
    project = suite.project
    role = project.role(path)
    if role == "production" or (role == "other" and not _NAMED_LIKE_CHECKS(file_name(path))):
        return []
    found = [*decorated_checks(project, path), *described_checks(project, path)]
    if file_name(path) != "conftest.py" and not suite.tests_in(path) and not _functions_in(suite, path):
        found += script_checks(project, path)
    return found


def _is_surely_a_test(test: Test) -> bool:
    """A helper or a shipped function may be called `test_connection`."""
    if test.kind == "unittest":
        return True
    return test.definition is not None and not body_words(test.definition).isdisjoint(("assert", "raises"))


def _calls_doctest(suite: Suite) -> bool:
    """Whether the test code runs doctests by itself. Otherwise an example that isn't collected is just prose."""
    project = suite.project
    paths = project.spelling(_DOCTEST_RUNNERS, "test")
    return any(not project.skimmed(path).words.isdisjoint(_DOCTEST_RUNNERS) for path in paths)


def _builds_doctests(suite: Suite) -> bool:
    """Whether CI or a task runs them through Sphinx or xdoctest. The Makefile that Sphinx writes only offers to."""
    files = (path for path in suite.tree.files if may_hold_commands(path) and (is_service(path) or "/" not in path))
    return any(_DOCTEST_COMMAND(suite.project.text(path)) for path in files)
