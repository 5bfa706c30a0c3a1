"""The tests that a patch may have touched. Only these need a normal form."""

import builtins
from collections.abc import Collection, Set
from functools import cached_property

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture, is_fixture
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.survival import mentions
from auditor.symbolic.session.autouse import is_tied_to_test
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.syntax.nodes import pack

# These reach every test in a file or class without being named by any.
_FAR_REACHING = mentions.needles(["*", "__unittest_skip__", "__unittest_expecting_failure__"])


class Suspects:
    def __init__(
        self, before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str], outside_names: Set[str]
    ) -> None:
        """`outside_names` are things outside the test code whose change matters to a test that names them."""
        self._before, self._after = before, after
        self._base, self._head = base, head = before.suite, after.suite
        self._changed = changed
        self._outside = mentions.needles(outside_names)
        self._edited = {
            path for path in changed if path.endswith(".py") and any(_is_test_code(each, path) for each in (base, head))
        }
        self._edited_names = {path: _edited_names(before, after, path) for path in self._edited}
        self._supports: dict[str, frozenset[str]] = {}
        self._in_support: dict[frozenset[str], set[bytes]] = {}
        self._dirty: dict[tuple[str, tuple[Symbol, ...]], set[bytes]] = {}
        self._automatic: dict[object, list[Fixture]] = {}

    @cached_property
    def files(self) -> list[str]:
        """The test files on either side that are changed, or rest on something that is."""
        every = dict.fromkeys((*self._base.test_files, *self._head.test_files))
        if not self._outside and not self._edited:
            return [path for path in every if path in self._changed]
        for suite in (self._base, self._head):
            suite.store.load(suite.tree.files[path] for path in suite.test_files if path.endswith(".py"))
        found = [path for path in every if path in self._changed or self._rests_on_change(path)]
        broken = {path for path in self._edited if self._head.project.module(path).error}
        return [path for path in found if broken.isdisjoint((path, *self._support(path)))]

    def is_touched(self, old: Test, new: Test) -> bool:
        """Whether a test's own code, or anything that it names, may have changed."""
        if "doctest" in (old.kind, new.kind):
            return old.doctest != new.doctest
        if old.definition is None or new.definition is None:
            return self._is_dirty(new, pack(new.id.partition("::")[2].partition("::")[0]))
        if (old.function, old.classes, old.definition.meaning) != (new.function, new.classes, new.definition.meaning):
            return True
        if bool(old.doubt) != bool(new.doubt) or not self._dirty_around(new).isdisjoint(_FAR_REACHING):
            return True
        if any(self._base.project.mro(cls) != self._head.project.mro(cls) for cls in new.classes):
            return True
        if any(is_tied_to_test(each, new) for each in self.changed_automatic(old, new)):
            return True
        params, decorators, body, _ = new.definition.meaning
        marks = self._head.marks(new)
        decorator_summary = pack((decorators, [mark.node for mark in marks], self._conditions(self._head, new)))
        if self._is_dirty(new, body + pack(params)):
            return True
        if (
            marks == self._base.marks(old)
            and self._conditions(self._base, old) == self._conditions(self._head, new)
            and not self._is_dirty(new, decorator_summary)
        ):
            return False
        # Fixtures can be asked for by name in a mark, and a mark's value doesn't show what became of them.
        names_fixtures = b"usefixtures" in decorator_summary or b"fixture" in body
        return names_fixtures or self._before.decorator_summary(old) != self._after.decorator_summary(new)

    def _conditions(self, suite: Suite, test: Test) -> list[object]:
        blocks = [each.conditions for cls in test.classes for each in suite.project.definitions(cls)]
        return [*blocks, test.definition and test.definition.conditions]

    def changed_automatic(self, old: Test, new: Test) -> list[Fixture]:
        """The fixtures that run unasked around a test and are new, gone or perhaps different."""
        key = new.path, old.classes, new.classes, old.kind, new.kind
        if key not in self._automatic:
            before, after = self._base.automatic(old), self._head.automatic(new)
            both = {each.symbol for each in before} & {each.symbol for each in after}
            dirty = self._dirty_around(new)
            self._automatic[key] = [
                each for each in (*after, *before) if each.symbol not in both or pack(each.definition.name) in dirty
            ]
        return self._automatic[key]

    def _is_dirty(self, test: Test, facts: bytes) -> bool:
        return mentions.holds_any(facts, self._dirty_around(test))

    def _support(self, path: str) -> frozenset[str]:
        if path not in self._supports:
            self._supports[path] = (self._head if path in self._head.tree.files else self._base).support_files(path)
            # What a file rests on differs on the base only if a file was added, deleted or edited on the way.
            if path in self._base.tree.files and (
                self._files_came_or_went or not self._edited.isdisjoint((path, *self._supports[path]))
            ):
                self._supports[path] |= self._base.support_files(path)
        return self._supports[path]

    @cached_property
    def _files_came_or_went(self) -> bool:
        return any((path in self._base.tree.files) != (path in self._head.tree.files) for path in self._edited)

    def _rests_on_change(self, path: str) -> bool:
        if not self._edited.isdisjoint(self._support(path)):
            return True
        if not self._outside:
            return False
        dirty = self._dirty_in(path)
        return dirty != self._outside or any(
            mentions.holds_any(each.facts, dirty) for each in mentions.entries(self._head.project.module(path))
        )

    def _dirty_around(self, test: Test) -> set[bytes]:
        """The names in a test's view whose meaning may have changed, those of its class's members included."""
        key = test.path, test.classes
        if test.classes and key not in self._dirty:
            before, after = (mentions.class_scopes(suite.project, test.classes) for suite in (self._base, self._head))
            edited = mentions.needles(mentions.edited_names(before, after))
            self._dirty[key] = mentions.spread(after, edited | self._dirty_in(test.path))
        return self._dirty[key] if test.classes else self._dirty_in(test.path)

    def _dirty_in(self, path: str) -> set[bytes]:
        if (path, ()) not in self._dirty:
            support = self._support(path)
            if support not in self._in_support:
                self._in_support[support] = self._spread(support, self._outside)
            # A fixture in an edited file may stand in for one that the support files use.
            files = (path, *support) if path in self._edited else (path,)
            self._dirty[path, ()] = self._spread(files, self._in_support[support])
        return self._dirty[path, ()]

    def _spread(self, paths: Collection[str], known: Set[bytes]) -> set[bytes]:
        edited = [name for path in self._edited.intersection(paths) for name in self._edited_names[path]]
        return mentions.spread(map(self._head.project.module, paths), mentions.needles(edited) | known)


def _edited_names(before: NormalFormBuilder, after: NormalFormBuilder, path: str) -> set[str]:
    base, head = before.suite, after.suite
    modules = base.project.module(path), head.project.module(path)
    edited = mentions.edited_names(modules[:1], modules[1:])
    names = (name for name in edited if not _is_plain_import(base, head, path, name))
    if path in head.test_files:  # Few tests can use its classes.
        return set(names)
    return {each for name in names for each in _only_new_members(before, after, Symbol(path, name)) or [name]}


def _only_new_members(before: NormalFormBuilder, after: NormalFormBuilder, cls: Symbol) -> set[str]:
    """The members that a class gained, if it is otherwise the same to all the code that doesn't name them."""
    old, new = (forms.suite.project.definitions(cls) for forms in (before, after))
    if not (len(old) == len(new) == 1 and old[0].members and new[0].members and old[0].conditions == new[0].conditions):
        return set()
    gained = new[0].members.bindings.keys() - old[0].members.bindings.keys()
    return gained if gained and before.summed_up(cls, old[0].node) == after.summed_up(cls, new[0].node) else set()


def _is_plain_import(base: Suite, head: Suite, path: str, name: str) -> bool:
    """Whether a name only comes or goes as an import that hides nothing, so that no unchanged code can use it."""
    sides = [(suite.project, suite.project.module(path).bindings) for suite in (base, head)]
    bound = [(project, each) for project, bindings in sides for each in bindings.get(name, ())]
    if (
        len(bound) != 1
        or bound[0][1].kind != "import"
        or hasattr(builtins, name)
        or any("*" in each for _, each in sides)
    ):
        return False
    project = bound[0][0]
    found = project.resolve(path, (name,)).symbol
    return found is None or not any(is_fixture(head.lookups, found.path, each) for each in project.definitions(found))


def _is_test_code(suite: Suite, path: str) -> bool:
    return path in suite.tree.files and suite.project.role(path) == "test"
