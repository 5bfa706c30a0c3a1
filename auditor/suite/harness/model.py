"""One change to the harness, and the two suites between which it is found."""

from collections.abc import Iterable, Set
from functools import cached_property
from typing import Literal

from msgspec import Struct

from auditor.errors import AuditError
from auditor.graph.layout import is_within
from auditor.suite.collect import Test
from auditor.suite.suite import Suite


class HarnessChange(Struct, frozen=True, kw_only=True):
    path: str
    line: int | None = None
    severity: Literal["error", "warning"] = "warning"
    message: str
    remedy: str = "Undo it, or have a reviewer approve it."
    before: str | None = None
    after: str | None = None
    tests: tuple[str, ...] = ()  # head ids that it could make easier to pass
    subject: str  # what changed, for the fingerprint
    content: str = ""  # whatever else an approval must cover, beyond `before` and `after`


class Comparison:
    def __init__(self, base: Suite, head: Suite, changed: Set[str]) -> None:
        self.base, self.head, self.changed = base, head, changed

    @cached_property
    def test_code(self) -> list[str]:
        """The test modules, conftests and helpers that the patch adds or edits."""
        modules = sorted(path for path in self.changed if path.endswith(".py") and path in self.head.tree.files)
        return [path for path in modules if self.head.project.role(path) == "test"]

    @cached_property
    def vanished(self) -> list[Test]:
        """The base's tests whose ids are gone from the files that the patch changed."""
        left = {test.id for path in self.changed for test in self.head.tests_in(path)}
        return [test for path in sorted(self.changed) for test in self.base.tests_in(path) if test.id not in left]

    @cached_property
    def relabelled(self) -> list[tuple[Test, Test]]:
        """Each old test in a changed file that has a new id or new marks, before and after."""
        moved = {key: test for test in self.vanished for key in _likenesses(test)}
        pairs = []
        for path in sorted(self.changed):
            earlier = {test.id: test for test in self.base.tests_in(path)}
            for test in self.head.tests_in(path):
                old = earlier.get(test.id) or next((moved[key] for key in _likenesses(test) if key in moved), None)
                if old and (old.id != test.id or self._has_new_marks(old, test)):
                    pairs.append((old, test))
        return pairs

    def _has_new_marks(self, old: Test, new: Test) -> bool:
        decorators = new.definition.decorators if new.definition else ()
        if old.definition and not (decorators or old.definition.decorators):
            return self.base.marks(old) != self.head.marks(new)
        before, after = self.base.labels(old), self.head.labels(new)
        return bool((before.marks ^ after.marks) - {"parametrize"}) or before.row_marks != after.row_marks

    def old(self, tests: Iterable[Test]) -> tuple[str, ...]:
        """The ids of those that predate the patch. Once any test has vanished, a new id may be its new name."""
        return tuple(test.id for test in tests if test.id in self.base.tests or self.vanished)

    def tests_under(self, folder: str) -> list[Test]:
        return [test for test in self.head.tests.values() if is_within(test.path, folder)]

    def line_with(self, path: str, *texts: str) -> int | None:
        """The head's line that holds each of some texts in turn, as far as they are found."""
        try:
            source = self.head.tree.read(path) if path in self.head.tree.files else b""
        except AuditError:
            return None
        position = None
        for text in filter(None, texts):
            found = source.find(text.encode(errors="replace"), position or 0)
            position = position if found < 0 else found
        return None if position is None else source.count(b"\n", 0, position) + 1


def _likenesses(test: Test) -> list[object]:
    """What a renamed or moved test may have kept: its body, or its own name."""
    return [*([test.definition.node[4][1]] if test.definition else []), test.id.rpartition("::")[2]]


def may_change(ids: Iterable[str]) -> str:
    return f"That can change the result of {some_tests(ids)}."


def some_tests(ids: Iterable[str]) -> str:
    first, *rest = ids
    return first if not rest else f"{first} and {len(rest)} other test{'s' if rest[1:] else ''}"
