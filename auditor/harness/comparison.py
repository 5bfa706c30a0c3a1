"""The two suites of a patch, and what several finders ask about them."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.collect.collector import Test
from auditor.collect.commands.command_files import may_hold_commands
from auditor.collect.settings import SETTINGS_FILES
from auditor.collect.suite import Suite
from auditor.harness.texts import CodeText, text_of
from auditor.project.layout import file_name, is_within
from auditor.syntax.nodes import PackedBody

if TYPE_CHECKING:
    from auditor.harness.ci.inventory import Commands


class Comparison:
    def __init__(self, base: Suite, head: Suite, changed: Set[str]) -> None:
        self.base = base
        self.head = head
        self.changed = changed

    @cached_property
    def test_code(self) -> list[str]:
        """The test modules, conftests and helpers that the patch adds or edits."""
        modules = sorted(path for path in self.changed if path.endswith(".py") and path in self.head.tree.files)
        return [path for path in modules if self.head.project.role(path) == "test"]

    @cached_property
    def other_settings(self) -> set[str]:
        """Edited files that pytest would read settings from only if a command named them."""
        named = {path for path in self.changed if path.endswith((".ini", ".cfg", ".toml", ".txt", ".args"))}
        return {path for path in named if path in self.base.tree.files and file_name(path) not in SETTINGS_FILES}

    @cached_property
    def old_commands(self) -> "Commands":
        return _commands(self.base)

    @cached_property
    def new_commands(self) -> "Commands":
        return _commands(self.head)

    @cached_property
    def edited_runners(self) -> set[str]:
        """The changed files that may now run the tests in some other way. Any YAML might be a service's."""
        old, new = self.old_commands, self.new_commands
        known = filter(may_hold_commands, self.changed)
        found = {
            path for path in known if old.read_in(path) != new.read_in(path) or new.unknown[path] - old.unknown[path]
        }
        others = (path for path in self.changed if path.endswith((".yml", ".yaml")) and not may_hold_commands(path))
        return found | {path for path in others if re.search(r"\b(pytest|tox|nox|make)\b", text_of(self.head, path))}

    @cached_property
    def code_text(self) -> CodeText:
        return CodeText(self.head)

    @cached_property
    def added_words(self) -> Counter[str]:
        """The words that production code uses more often than it did."""
        paths = [path for path in self.changed if path.endswith(".py") and self.head.project.role(path) == "production"]
        old, new = (
            Counter(re.findall(r"\w+", " ".join(text_of(suite, path) for path in paths)))
            for suite in (self.base, self.head)
        )
        return new - old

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
        """The ids of the tests that predate the patch. If a vanished test wasn't found again, any new one may be it."""
        return tuple(test.id for test in tests if test.id in self.base.tests or self._may_be_renamed(test))

    def _may_be_renamed(self, test: Test) -> bool:
        return bool(self.vanished) and (self._new_names is None or test.id in self._new_names)

    @cached_property
    def _new_names(self) -> set[str] | None:
        is_traced = {old.id for old, _ in self.relabelled}.issuperset(test.id for test in self.vanished)
        return {new.id for _, new in self.relabelled} if is_traced else None

    def tests_under(self, folder: str) -> list[Test]:
        return [test for test in self.head.tests.values() if is_within(test.path, folder)]

    def line_with(self, path: str, *texts: str) -> int | None:
        """The head's line that holds each of some texts in turn, as far as they are found."""
        source = text_of(self.head, path)
        position = None
        for text in filter(None, texts):
            found = source.find(text, position or 0)
            position = position if found < 0 else found
        return None if position is None else source.count("\n", 0, position) + 1


def _commands(suite: Suite) -> "Commands":
    # Few patches need the readers of CI files, which are slow to import.
    from auditor.harness.ci.inventory import Commands  # noqa: PLC0415

    return Commands(suite)


def _likenesses(test: Test) -> list[bytes | str]:
    """What a renamed or moved test may have kept: its body, or its own name."""
    _, _, name = test.id.rpartition("::")
    function = test.definition.function if test.definition else None
    if function and isinstance(function.body, PackedBody):
        return [function.body.data, name]
    return [name]
