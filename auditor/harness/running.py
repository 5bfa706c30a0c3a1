"""Which tests a tree runs under given settings, and which of them other settings would leave out."""

from collections.abc import Iterable, Sequence, Set
from functools import cached_property

from msgspec.structs import replace

from auditor.collect.collector import Collector, Test
from auditor.collect.command_settings import command_settings
from auditor.collect.discovery import search_of
from auditor.collect.lookups import Lookups
from auditor.collect.selection import Exclusion, deselection, selection_of, selects_all
from auditor.collect.settings import NAMING, Runner, Settings
from auditor.collect.suite import Suite
from auditor.harness.hooks.files import added_marks
from auditor.project.layout import is_within

Pair = tuple[Test, Test]  # a test on the base, and at head


class Run:
    """One invocation of a runner on one tree."""

    def __init__(self, suite: Suite, settings: Settings) -> None:
        self.suite, self.settings = suite, settings
        self.search = search_of(suite.tree, suite.store, settings)
        self._written: dict[str, dict[str, Test]] = {}
        self._exclusions: dict[str, Exclusion | None] = {}
        self._naming = tuple(settings.get(key) for key in NAMING)
        self._added_marks = frozenset() if selects_all(settings) else added_marks(suite)

    def written(self, path: str) -> dict[str, Test]:
        """A file's tests by these settings' naming rules, whether or not they would be reached."""
        if path not in self._written:
            tests = self.suite.doctests_in(path) if path in self.suite.tree.files else []
            if path.endswith(".py"):
                tests = [*tests, *self.suite.lookups.once(_collect, (path, self._naming, self.suite.item_hook(path)))]
            self._written[path] = {test.id: test for test in tests}
        return self._written[path]

    @cached_property
    def files(self) -> Set[str]:
        """In the order of collection. There are none if pytest is given only paths that don't exist."""
        return dict.fromkeys(() if self.search.finds_no_start else self.search.files()).keys()

    @cached_property
    def tests(self) -> list[Test]:
        """The tests that may run."""
        return self.tests_in(list(self.files))

    def tests_in(self, paths: Sequence[str]) -> list[Test]:
        self.suite.project.load(paths)
        return [test for path in paths for test in self.written(path).values() if self.may_run(test)]

    def covers(self, other: "Run", path: str) -> bool:
        """Whether the settings alone show that it leaves out none of the tests that another run finds in a file."""
        if path not in self.files or (self.settings.runner, self._naming) != (other.settings.runner, other._naming):
            return False
        if other.search.holds_tests(path) and not self.search.holds_tests(path):
            return False
        if other.search.holds_doctests(path) and not self.search.holds_doctests(path):
            return False
        if selects_all(self.settings):
            return True
        is_same_file = self.suite.tree.files[path] == other.suite.tree.files.get(path)
        has_same_marks = is_same_file and self._added_marks == other._added_marks
        return has_same_marks and selection_of(self.settings) == selection_of(other.settings)

    def may_run(self, test: Test) -> bool:
        exclusion = self.exclusion(test)
        return exclusion is None or not exclusion.certain

    def exclusion(self, test: Test) -> Exclusion | None:
        if test.id not in self._exclusions:
            self._exclusions[test.id] = self._why_left_out(test)
        return self._exclusions[test.id]

    def _why_left_out(self, test: Test) -> Exclusion | None:
        search = self.search
        if test.kind == "doctest" and not search.holds_doctests(test.path):
            return Exclusion("its doctests are not collected")
        is_loaded_by_hook = test.kind == "doctest" and self.settings.runner != "pytest"
        is_outside = not any(is_within(test.path, start) for start in search.starts)
        if self.settings.arguments.paths and is_outside and not is_loaded_by_hook:
            return Exclusion(f"it is outside the test paths ({', '.join(sorted(search.starts))})")
        if reason := search.why_passed_over(test.path):
            return Exclusion(reason)
        if test.kind != "doctest" and not search.holds_tests(test.path):
            return Exclusion("its file's name does not match python_files")
        written = self.written(test.path).get(test.id)
        if written is None or (written.unconfirmed_reason and not test.unconfirmed_reason):
            if self.settings.runner != "pytest":
                return Exclusion("it is not a method of a TestCase")
            given = [f"{key} = {' '.join(self.settings.values[key])}" for key in NAMING if key in self.settings.values]
            return Exclusion(f"{' and '.join(given) or 'the default naming rule'} leaves it out")
        if selects_all(self.settings):
            return None
        labels = self.suite.labels(test)
        return deselection(
            self.settings, test.id, replace(labels, row_marks=labels.row_marks | (self._added_marks - labels.marks))
        )


def _collect(lookups: Lookups, subject: tuple[str, tuple[tuple[str, ...], ...], str | None]) -> list[Test]:
    path, naming, hook = subject
    return Collector(lookups, path, Settings(values=dict(zip(NAMING, naming, strict=True))), hook).tests


def run_with(suite: Suite, folder: str, words: tuple[str, ...], runner: Runner = "pytest") -> Run:
    """A runner, started in a folder with some arguments."""
    return Run(suite, command_settings(suite.tree, suite.layout.all_settings, runner, folder, words))


def left_out(before: Run, after: list[Run], pairs: Iterable[Pair]) -> dict[Exclusion, list[str]]:
    """Of some tests that ran `before`, each paired with itself at head, those that no run `after` covers as well."""
    found: dict[Exclusion, list[str]] = {}
    for old, new in pairs:
        if not all(run.exclusion(new) for run in after):
            continue
        known = [each for run in after if (each := run.exclusion(new))]
        mildest = min(known, key=lambda each: each.certain)
        if (
            mildest.certain
            or before.exclusion(old) not in known
            or _has_new_rows(before.suite, old, after[0].suite, new, mildest)
        ):
            found.setdefault(mildest, []).append(new.id)
    return found


def _has_new_rows(base: Suite, old: Test, head: Suite, new: Test, exclusion: Exclusion) -> bool:
    """What was in doubt before, for the same reason, is no news unless more rows may now be left out."""
    marks = head.labels(new).row_marks - base.labels(old).row_marks if old != new else ()
    return any(name in exclusion.reason for name in marks)


def at_risk(before: Run, after: Sequence[Run]) -> list[str]:
    """The files in which some other runs may all leave out a test. No others need be parsed to tell which."""
    return [path for path in before.files if not any(run.covers(before, path) for run in after)]


def surviving(before: Run, head: Suite, paths: Sequence[str]) -> list[Pair]:
    """Each test in some files that ran before and is still written at head, with its new self."""
    control = Run(head, before.settings)
    return [(test, same) for test in before.tests_in(paths) if (same := control.written(test.path).get(test.id))]
