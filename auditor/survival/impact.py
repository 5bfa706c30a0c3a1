"""The tests that a patch may have touched. Only these need a normal form, so this has to be quick."""

from collections.abc import Set
from functools import cached_property

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture
from auditor.collect.suite import Suite
from auditor.models.outcomes import UNITTEST_SKIP, UNITTEST_XFAIL
from auditor.survival import mentions
from auditor.survival.changed_names import ChangedNames
from auditor.survival.unaffected import have_same_code
from auditor.symbolic.session.autouse import is_tied_to_test
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.syntax.module import Conditions
from auditor.syntax.nodes import FunctionDef, PackedBody
from auditor.syntax.tree import Tree
from auditor.syntax.words import words_in

# These reach every test in a file or class without being named by any.
_FAR_REACHING = frozenset({"*", UNITTEST_SKIP, UNITTEST_XFAIL})


class Impact:
    def __init__(
        self, before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str], outside_names: Set[str]
    ) -> None:
        """`outside_names` are things outside the test code whose change matters to a test that names them."""
        self._before, self._after = before, after
        self._base, self._head = before.suite, after.suite
        self._changed = changed
        self._outside = outside_names
        self._names = ChangedNames(before, after, changed, outside_names)
        self._automatic: dict[object, list[Fixture]] = {}

    @cached_property
    def files(self) -> list[str]:
        """The test files on either side that are changed, or rest on something that is."""
        every = dict.fromkeys((*self._base.test_files, *self._head.test_files))
        if not self._outside and not self._names.edited_files:
            return [path for path in every if path in self._changed]
        suspects = set()
        for suite in (self._base, self._head):
            naming = suite.project.files_spelling(self._outside, suite.project.roles.named_aside)
            suspects.update(suite.files_resting_on(self._names.edited_files | naming))
        found = [path for path in every if path in self._changed or (path in suspects and self._rests_on_change(path))]
        unreadable = {path for path in self._names.edited_files if self._head.project.module(path).error}
        return [path for path in found if unreadable.isdisjoint((path, *self._names.support_files(path)))]

    def is_touched(self, old: Test, new: Test) -> bool:
        """Whether a test's own code, or anything that it names, may have changed."""
        if "doctest" in (old.kind, new.kind):
            return old.doctest != new.doctest
        if old.definition is None or new.definition is None:
            _, outermost_name, *_ = new.id.split("::")
            return outermost_name in self._names.around(new)
        function = new.definition.function
        if function is None or (old.function, old.classes) != (new.function, new.classes):
            return True
        return (
            not have_same_code(old, new)
            or self._has_other_surroundings(old, new)
            or self._names_a_change(new, function.body)
            or self._names_a_change(new, function.parameters)
            or self._has_other_marks(old, new, function)
        )

    def changed_automatic(self, old: Test, new: Test) -> list[Fixture]:
        """The fixtures that run unasked around a test and are new, gone or perhaps different."""
        key = new.path, old.classes, new.classes, old.kind, new.kind
        if key not in self._automatic:
            before, after = self._base.automatic(old), self._head.automatic(new)
            on_both_sides = {each.symbol for each in before} & {each.symbol for each in after}
            changed = self._names.around(new)
            self._automatic[key] = [
                each
                for each in (*after, *before)
                if each.symbol not in on_both_sides or each.definition.name in changed
            ]
        return self._automatic[key]

    def _has_other_surroundings(self, old: Test, new: Test) -> bool:
        return (
            bool(old.unconfirmed_reason) != bool(new.unconfirmed_reason)
            or not self._names.around(new).isdisjoint(_FAR_REACHING)
            or any(self._base.project.mro(cls) != self._head.project.mro(cls) for cls in new.classes)
            or any(is_tied_to_test(fixture, new) for fixture in self.changed_automatic(old, new))
        )

    def _has_other_marks(self, old: Test, new: Test, function: FunctionDef) -> bool:
        """Whether its decorators, its marks or the blocks around it may come to something else."""
        marks, conditions = self._head.marks(new), _conditions(self._head, new)
        code = (function.decorators, tuple(mark.node for mark in marks), conditions)
        is_written_alike = marks == self._base.marks(old) and conditions == _conditions(self._base, old)
        if is_written_alike and not self._names_a_change(new, code):
            return False
        # Fixtures can be asked for by name in a mark, and a mark's value doesn't show what became of them.
        if "usefixtures" in words_in(code) or mentions.mentions_fixtures(function.body):
            return True
        return self._before.decorator_summary(old) != self._after.decorator_summary(new)

    def _names_a_change(self, test: Test, code: Tree) -> bool:
        changed = self._names.around(test)
        if not changed:
            return False
        return not changed.isdisjoint(code.words if type(code) is PackedBody else words_in(code))

    def _rests_on_change(self, path: str) -> bool:
        if not self._names.edited_files.isdisjoint(self._names.support_files(path)):
            return True
        if not self._outside:
            return False
        changed = self._names.in_file(path)
        if changed != self._outside:
            return True
        return any(not changed.isdisjoint(entry.words) for entry in mentions.entries(self._head.project.module(path)))


def _conditions(suite: Suite, test: Test) -> tuple[Conditions, ...]:
    """Those of the blocks around a test's classes, and around the test itself."""
    of_classes = [each.conditions for cls in test.classes for each in suite.project.definitions(cls)]
    return (*of_classes, test.definition.conditions if test.definition else ())
