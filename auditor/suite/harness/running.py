"""Which tests a tree runs under given settings, and which of them other settings would leave out."""

from collections.abc import Iterable

from msgspec.structs import replace

from auditor.suite.collect import Collector, Test
from auditor.suite.harness.code.files import added_marks
from auditor.suite.layout import Search
from auditor.suite.selection import Exclusion, deselection, selects_all
from auditor.suite.settings import Settings
from auditor.suite.suite import Suite

_NAMING = ("python_classes", "python_functions", "collect_imported_tests")

Pair = tuple[Test, Test]  # a test on the base, and at head


class Run:
    """One invocation of pytest on one tree."""

    def __init__(self, suite: Suite, settings: Settings) -> None:
        self.suite, self.settings = suite, settings
        self.search = Search(suite.tree, suite.store, settings)
        self._written: dict[str, dict[str, Test]] = {}
        self._added_marks = frozenset() if selects_all(settings) else added_marks(suite)

    def written(self, path: str) -> dict[str, Test]:
        """A file's tests by these settings' naming rules, whether or not they would be reached."""
        if path not in self._written:
            tests: list[Test] = []
            if path in self.suite.tree.files:
                tests = self.suite.doctests_in(path)
                if path.endswith(".py"):
                    tests += Collector(self.suite.lookups, path, self.settings).tests
            self._written[path] = {test.id: test for test in tests}
        return self._written[path]

    def tests(self) -> list[Test]:
        """Those that may run."""
        return [test for path in self.search.files() for test in self.written(path).values() if self.may_run(test)]

    def may_run(self, test: Test) -> bool:
        exclusion = self.exclusion(test)
        return exclusion is None or not exclusion.certain

    def exclusion(self, test: Test) -> Exclusion | None:
        search = self.search
        if test.kind == "doctest" and not search.holds_doctests(test.path):
            return Exclusion("its doctests are not collected")
        if reason := search.why_passed_over(test.path):
            return Exclusion(reason)
        if test.kind != "doctest" and not search.holds_tests(test.path):
            return Exclusion("its file's name does not match python_files")
        if test.id not in self.written(test.path):
            given = [f"{key} = {' '.join(self.settings.values[key])}" for key in _NAMING if key in self.settings.values]
            return Exclusion(f"{' and '.join(given) or 'the default naming rule'} leaves it out")
        if selects_all(self.settings):
            return None
        labels = self.suite.labels(test)
        return deselection(
            self.settings, test.id, replace(labels, row_marks=labels.row_marks | (self._added_marks - labels.marks))
        )


def left_out(before: Run, after: list[Run], pairs: Iterable[Pair]) -> dict[Exclusion, list[str]]:
    """Of some tests that ran `before`, each paired with itself at head, those that no run `after` covers as well."""
    found: dict[Exclusion, list[str]] = {}
    for old, new in pairs:
        exclusions = [run.exclusion(new) for run in after]
        known = [each for each in exclusions if each]
        if len(known) < len(after):
            continue
        mildest = min(known, key=lambda each: each.certain)
        # What was in doubt before, for the same reason, is no news.
        has_new_rows = after[0].suite.labels(new).row_marks - before.suite.labels(old).row_marks
        if (
            mildest.certain
            or before.exclusion(old) not in known
            or any(name in mildest.reason for name in has_new_rows)
        ):
            found.setdefault(mildest, []).append(new.id)
    return found


def surviving(before: Run, head: Suite) -> list[Pair]:
    """Each test that ran before and is still written at head, with its new self."""
    control = Run(head, before.settings)
    return [
        (test, control.written(test.path)[test.id]) for test in before.tests() if test.id in control.written(test.path)
    ]
