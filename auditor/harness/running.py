"""Which tests a tree runs under given settings, and which of them other settings would leave out."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from auditor.collect.arguments import Arguments
from auditor.collect.collector import Collector, Test
from auditor.collect.lookups import Lookups
from auditor.collect.search import Search
from auditor.collect.selection import Exclusion, deselection, selects_all
from auditor.collect.settings import Settings, with_arguments
from auditor.collect.suite import Suite
from auditor.harness.hooks.files import added_marks
from auditor.project.layout import folders_above, is_within

_NAMING = ("python_classes", "python_functions", "collect_imported_tests")

Pair = tuple[Test, Test]  # a test on the base, and at head


class Run:
    """One invocation of pytest on one tree."""

    def __init__(self, suite: Suite, settings: Settings) -> None:
        self.suite, self.settings = suite, settings
        self.search = Search(suite.tree, suite.store, settings)
        self._written: dict[str, dict[str, Test]] = {}
        self._exclusions: dict[str, Exclusion | None] = {}
        self._added_marks = frozenset() if selects_all(settings) else added_marks(suite)

    def written(self, path: str) -> dict[str, Test]:
        """A file's tests by these settings' naming rules, whether or not they would be reached."""
        if path not in self._written:
            tests = self.suite.doctests_in(path) if path in self.suite.tree.files else []
            naming = tuple(self.settings.get(key) for key in _NAMING)
            if path.endswith(".py"):
                tests = [*tests, *self.suite.lookups.once(_collect, (path, naming, self.suite.item_hook(path)))]
            self._written[path] = {test.id: test for test in tests}
        return self._written[path]

    @cached_property
    def tests(self) -> list[Test]:
        """The tests that may run. None do if pytest is given only paths that don't exist."""
        if self.settings.arguments.paths and self.search.starts - {*self.settings.testpaths} == {self.settings.root}:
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
        if self.settings.arguments.paths and not any(is_within(test.path, start) for start in search.starts):
            return Exclusion(f"it is outside the test paths ({', '.join(sorted(search.starts))})")
        if reason := search.why_passed_over(test.path):
            return Exclusion(reason)
        if test.kind != "doctest" and not search.holds_tests(test.path):
            return Exclusion("its file's name does not match python_files")
        written = self.written(test.path).get(test.id)
        if written is None or (written.unconfirmed_reason and not test.unconfirmed_reason):
            given = [f"{key} = {' '.join(self.settings.values[key])}" for key in _NAMING if key in self.settings.values]
            return Exclusion(f"{' and '.join(given) or 'the default naming rule'} leaves it out")
        if selects_all(self.settings):
            return None
        labels = self.suite.labels(test)
        return deselection(
            self.settings, test.id, replace(labels, row_marks=labels.row_marks | (self._added_marks - labels.marks))
        )


def _collect(lookups: Lookups, subject: tuple[str, tuple[tuple[str, ...], ...], str | None]) -> list[Test]:
    path, naming, hook = subject
    return Collector(lookups, path, Settings(values=dict(zip(_NAMING, naming, strict=True))), hook).tests


def nearest_settings(suite: Suite, folder: str) -> Settings:
    known = suite.layout.all_settings
    return known[next(above for above in folders_above(folder + "/") if above in known)]


def run_with(suite: Suite, folder: str, words: tuple[str, ...]) -> Run:
    """pytest, started in a folder with some arguments."""
    settings = nearest_settings(suite, folder)
    if settings.root != folder:
        settings = replace(settings, root=folder, values={**settings.values, "testpaths": ()})
    try:
        settings = with_arguments(suite.tree, settings, words)
    except ValueError as error:
        return Run(suite, replace(settings, arguments=Arguments({"a file that can't be read": (str(error),)})))
    options, paths = dict(settings.arguments.options), settings.arguments.paths
    if "--pyargs" in options:
        paths = tuple(_module_place(suite, folder, name) for name in (*options.pop("--pyargs"), *paths) if name)
    # Words that a shell will fill in could be anything, so they count as options that we don't know.
    unknown = {word: ("",) for word in paths if "$" in word or "{" in word}
    arguments = Arguments(options | unknown, tuple(word for word in paths if word not in unknown))
    return Run(suite, replace(settings, arguments=arguments))


def _module_place(suite: Suite, folder: str, name: str) -> str:
    path = suite.lookups.module_path("conftest.py", name) if re.fullmatch(r"\w[\w.]*", name) else None
    return posixpath.relpath("/" + path.removesuffix("/__init__.py"), "/" + folder) if path else name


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
