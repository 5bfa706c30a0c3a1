"""Which tests a tree runs under given settings, and which of them other settings would leave out."""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from auditor.collect.collector import Collector, Test
from auditor.collect.command_settings import command_settings
from auditor.collect.discovery import search_of
from auditor.collect.lookups import Lookups
from auditor.collect.selection import Exclusion, deselection, selects_all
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
        self._added_marks = frozenset() if selects_all(settings) else added_marks(suite)

    def written(self, path: str) -> dict[str, Test]:
        """A file's tests by these settings' naming rules, whether or not they would be reached."""
        if path not in self._written:
            tests = self.suite.doctests_in(path) if path in self.suite.tree.files else []
            naming = tuple(self.settings.get(key) for key in NAMING)
            if path.endswith(".py"):
                tests = [*tests, *self.suite.lookups.once(_collect, (path, naming, self.suite.item_hook(path)))]
            self._written[path] = {test.id: test for test in tests}
        return self._written[path]

    @cached_property
    def tests(self) -> list[Test]:
        """The tests that may run. None do if pytest is given only paths that don't exist."""
        if self.search.finds_no_start:
            return []
        return [test for path in self.search.files() for test in self.written(path).values() if self.may_run(test)]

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


def surviving(before: Run, head: Suite) -> list[Pair]:
    """Each test that ran before and is still written at head, with its new self."""
    control = Run(head, before.settings)
    return [(test, same) for test in before.tests if (same := control.written(test.path).get(test.id))]
