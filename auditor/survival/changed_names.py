"""The names in the test code whose meaning a patch may have changed."""

import builtins
from collections.abc import Collection, Set
from functools import cached_property

from auditor.collect.collector import Test
from auditor.collect.fixtures import is_fixture
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.survival import mentions
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.syntax.nodes import ClassDef


class ChangedNames:
    def __init__(
        self, before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str], outside_names: Set[str]
    ) -> None:
        """`outside_names` are things outside the test code whose change matters to a test that names them."""
        self._base, self._head = before.suite, after.suite
        self._outside = outside_names
        self.edited_files = {
            path
            for path in changed
            if path.endswith(".py") and (_is_test_code(self._base, path) or _is_test_code(self._head, path))
        }
        self._edited_names = {path: _edited_names(before, after, path) for path in self.edited_files}
        self._support: dict[str, frozenset[str]] = {}
        self._by_support: dict[frozenset[str], set[str]] = {}
        self._by_file: dict[str, set[str]] = {}
        self._by_class: dict[tuple[str, tuple[Symbol, ...]], set[str]] = {}

    def around(self, test: Test) -> set[str]:
        """Those that a test can see, its class's members included."""
        if not test.classes:
            return self.in_file(test.path)
        key = test.path, test.classes
        if key not in self._by_class:
            before = mentions.class_scopes(self._base.project, test.classes)
            after = mentions.class_scopes(self._head.project, test.classes)
            edited = mentions.edited_names(before, after)
            self._by_class[key] = mentions.with_dependants(after, edited | self.in_file(test.path))
        return self._by_class[key]

    def in_file(self, path: str) -> set[str]:
        if path not in self._by_file:
            support = self.support_files(path)
            if support not in self._by_support:
                self._by_support[support] = self._spread(support, self._outside)
            # A fixture in an edited file may stand in for one that the support files use.
            files = (path, *support) if path in self.edited_files else (path,)
            self._by_file[path] = self._spread(files, self._by_support[support])
        return self._by_file[path]

    def support_files(self, path: str) -> frozenset[str]:
        """The test code that a file rests on, on either side."""
        if path not in self._support:
            suite = self._head if path in self._head.tree.files else self._base
            support = suite.support_files(path)
            # The base's differ only if a file was added, deleted or edited on the way.
            may_differ = self._files_came_or_went or not self.edited_files.isdisjoint((path, *support))
            if may_differ and path in self._base.tree.files:
                support |= self._base.support_files(path)
            self._support[path] = support
        return self._support[path]

    @cached_property
    def _files_came_or_went(self) -> bool:
        return any((path in self._base.tree.files) != (path in self._head.tree.files) for path in self.edited_files)

    def _spread(self, paths: Collection[str], known: Set[str]) -> set[str]:
        edited = {name for path in self.edited_files.intersection(paths) for name in self._edited_names[path]}
        return mentions.with_dependants(map(self._head.project.module, paths), edited | known)


def _edited_names(before: NormalFormBuilder, after: NormalFormBuilder, path: str) -> set[str]:
    base, head = before.suite, after.suite
    edited = mentions.edited_names([base.project.module(path)], [head.project.module(path)])
    names = {name for name in edited if not _is_plain_import(base, head, path, name)}
    if path in head.test_files:  # Few tests can use its classes, so it isn't worth narrowing them down.
        return names
    return {each for name in names for each in _only_new_members(before, after, Symbol(path, name)) or [name]}


def _only_new_members(before: NormalFormBuilder, after: NormalFormBuilder, cls: Symbol) -> set[str]:
    """The members that a class gained, if it is otherwise the same to all the code that doesn't name them."""
    old_definitions, new_definitions = before.suite.project.definitions(cls), after.suite.project.definitions(cls)
    if len(old_definitions) != 1 or len(new_definitions) != 1:
        return set()
    (old,), (new,) = old_definitions, new_definitions
    if type(old.node) is not ClassDef or type(new.node) is not ClassDef:
        return set()
    if not old.members or not new.members or old.conditions != new.conditions:
        return set()
    gained = new.members.bindings.keys() - old.members.bindings.keys()
    if gained and before.summed_up(cls, old.node) == after.summed_up(cls, new.node):
        return gained
    return set()


def _is_plain_import(base: Suite, head: Suite, path: str, name: str) -> bool:
    """Whether a name only comes or goes as an import that hides nothing, so that no unchanged code can use it."""
    before, after = base.project.module(path).bindings, head.project.module(path).bindings
    if hasattr(builtins, name) or "*" in before or "*" in after:
        return False
    if [each.kind for each in (*before.get(name, ()), *after.get(name, ()))] != ["import"]:
        return False
    project = base.project if name in before else head.project
    target = project.resolve(path, (name,)).symbol
    if target is None:
        return True
    return not any(is_fixture(head.lookups, target.path, each) for each in project.definitions(target))


def _is_test_code(suite: Suite, path: str) -> bool:
    return path in suite.tree.files and suite.project.role(path) == "test"
