"""The tests that a patch may have touched. Only these need a normal form."""

from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from auditor.source.module import Module
from auditor.source.nodes import pack
from auditor.suite.collect import Test
from auditor.suite.fixtures import Fixture
from auditor.suite.suite import Suite
from auditor.suite.survival import mentions

# These reach every test in a file without being named by any.
_FAR_REACHING = mentions.needles(["*", "__unittest_skip__", "__unittest_expecting_failure__"])


class Suspects:
    def __init__(self, base: Suite, head: Suite, changed: Set[str], outside_names: Set[str]) -> None:
        """`outside_names` are things outside the test code whose change matters to a test that names them."""
        self._base, self._head = base, head
        self._changed = changed
        self._outside = mentions.needles(outside_names)
        self._edited = {
            path: edited_names(base.project.module(path), head.project.module(path))
            for path in changed
            if path.endswith(".py") and any(_is_test_code(suite, path) for suite in (base, head))
        }
        self._in_support: dict[frozenset[str], set[bytes]] = {}
        self._dirty: dict[str, set[bytes]] = {}

    @cached_property
    def files(self) -> list[str]:
        """The test files on either side that are changed, or rest on something that is."""
        every = dict.fromkeys((*self._base.test_files, *self._head.test_files))
        if not self._outside and not self._edited:
            return [path for path in every if path in self._changed]
        for suite in (self._base, self._head):
            suite.store.load(suite.tree.files[path] for path in suite.test_files if path.endswith(".py"))
        found = [path for path in every if path in self._changed or self._rests_on_change(path)]
        return [path for path in found if not any(self._head.project.module(each).error for each in self._around(path))]

    def is_touched(self, old: Test, new: Test) -> bool:
        """Whether a test's own code, or anything that it names, may have changed."""
        if old.definition is None or new.definition is None or "doctest" in (old.kind, new.kind):
            return (
                old.doctest != new.doctest
                or old.kind != new.kind
                or (old.kind != "doctest" and old.path in self._changed)
            )
        if (old.function, old.classes, old.definition.meaning) != (new.function, new.classes, new.definition.meaning):
            return True
        marks = self._head.marks(new)
        dirty = self._dirty_in(new.path)
        if marks != self._base.marks(old) or not dirty.isdisjoint(_FAR_REACHING):
            return True
        if new.classes and any(self._base.project.mro(cls) != self._head.project.mro(cls) for cls in new.classes):
            return True
        if any(each.xunit or new.classes for each in self.changed_automatic(old, new)):
            return True
        facts = mentions.packed(new.definition) + pack([mark.node for mark in marks])
        return bool(dirty) and mentions.holds_any(facts, dirty)

    def changed_automatic(self, old: Test, new: Test) -> list[Fixture]:
        """The fixtures that run unasked around a test and are new, gone or perhaps different."""
        before, after = self._base.automatic(old), self._head.automatic(new)
        both = {each.symbol for each in before} & {each.symbol for each in after}
        dirty = self._dirty_in(new.path)
        return [each for each in (*after, *before) if each.symbol not in both or pack(each.definition.name) in dirty]

    def _support(self, path: str) -> frozenset[str]:
        sides = [suite for suite in (self._base, self._head) if path in suite.tree.files]
        return frozenset().union(*(suite.support_files(path) for suite in sides))

    def _around(self, path: str) -> list[str]:
        return [each for each in (path, *self._support(path)) if each in self._changed]

    def _rests_on_change(self, path: str) -> bool:
        if not self._edited.keys().isdisjoint(self._support(path)):
            return True
        return bool(self._outside) and self._dirty_in(path) != self._outside

    def _dirty_in(self, path: str) -> set[bytes]:
        if path not in self._dirty:
            support = self._support(path)
            if support not in self._in_support:
                self._in_support[support] = self._spread(support, self._outside)
            # A fixture or method in this file may stand in for one that the support files use.
            own = self._spread([path], self._in_support[support])
            self._dirty[path] = self._spread([path, *support], own) if path in self._edited else own
        return self._dirty[path]

    def _spread(self, paths: Iterable[str], known: Set[bytes]) -> set[bytes]:
        edited = mentions.needles(name for path in paths for name in self._edited.get(path, ()))
        return mentions.spread(self._head.project, paths, edited | known) if edited or known else set()


def edited_names(old: Module, new: Module) -> set[str]:
    """The names whose definitions differ between two versions of a module."""
    before, after = set(_meanings(old)), set(_meanings(new))
    return {name for names, _ in before ^ after for name in names}


def _meanings(module: Module) -> Iterator[tuple[frozenset[str], tuple[int, bytes]]]:
    """Each entry with its rank among those of the same names, since the last binding wins."""
    seen: dict[frozenset[str], int] = {}
    for names, facts in mentions.entries(module):
        seen[names] = seen.get(names, 0) + 1
        yield names, (seen[names], facts)


def _is_test_code(suite: Suite, path: str) -> bool:
    return path in suite.tree.files and suite.project.role(path) == "test"
