"""A quick, generous search for the test code that names something, without opening function bodies."""

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, cached_property
from weakref import WeakKeyDictionary

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.alterations import altered_names, later_alterations, registrations
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Call, FunctionDef, Import, ImportFrom
from auditor.syntax.queries import keyword
from auditor.syntax.tree import Str, Tree
from auditor.syntax.words import words_in

_THE_MODULE = frozenset({"<module>"})


class ScopeEntry:
    """A binding in a module or class, or a statement that alters one."""

    def __init__(self, names: frozenset[str], code: Tree, is_test: bool = False) -> None:
        self.names = names  # by which other code comes to use it
        self.code = code
        self.is_test = is_test

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.code)


_ENTRIES: WeakKeyDictionary[Scope, list[ScopeEntry]] = WeakKeyDictionary()


def code_of(definition: Definition) -> Tree:
    """All that decides what a definition means, for comparing or searching."""
    node = definition.node
    # The prefix keeps a module's name from passing for a use of a name in the test code.
    if type(node) is ImportFrom:
        return (node.bound_name, f"from {node.module}", node.name, definition.conditions)
    if type(node) is Import:
        return (node.bound_name, f"from {node.bound_module}", definition.conditions)
    members = tuple(entry.code for entry in entries(definition.members)) if definition.members else ()
    return (definition.meaning, definition.conditions, members)


def words_of(definition: Definition) -> frozenset[str]:
    return words_in(code_of(definition))


def entries(scope: Scope) -> list[ScopeEntry]:
    if scope not in _ENTRIES:
        bindings = [ScopeEntry(_known_as(each), code_of(each), _looks_like_test(each)) for each in scope.ordered]
        _ENTRIES[scope] = [*bindings, *_alterations(scope)]
    return _ENTRIES[scope]


def with_dependants(scopes: Iterable[Scope], names: Set[str]) -> set[str]:
    """`names`, and the name of each helper, fixture or constant here that mentions one, directly or not."""
    if not names:
        return set()
    found, fresh = set(names), set(names)
    waiting = [entry for scope in scopes for entry in entries(scope) if not entry.is_test]
    while fresh:
        reached: set[str] = set()
        still_waiting = []
        for entry in waiting:
            if fresh.isdisjoint(entry.words):
                still_waiting.append(entry)
            else:
                reached |= entry.names
        waiting, fresh = still_waiting, reached - found
        found |= fresh
    return found


def tests_using(suite: Suite, tests: list[Test], is_holder: Callable[[ScopeEntry], bool]) -> Iterator[Test]:
    """The tests that are such a definition, or use one."""

    @cache
    def holders_in(scope: Scope) -> list[str]:
        return [name for entry in entries(scope) if is_holder(entry) for name in entry.names]

    @cache
    def holders_around(path: str, classes: tuple[Symbol, ...]) -> set[str]:
        modules = map(suite.project.module, [path, *suite.support_files(path)])
        scopes = [*modules, *class_scopes(suite.project, classes)]
        return with_dependants(scopes, {name for scope in scopes for name in holders_in(scope)})

    for test in tests:
        holders = holders_around(test.path, test.classes)
        if holders and test.definition:
            automatic = [fixture.name for fixture in suite.automatic(test)]
            if not holders.isdisjoint([test.definition.name, *automatic, *words_of(test.definition)]):
                yield test


def edited_names(old: Iterable[Scope], new: Iterable[Scope]) -> set[str]:
    """The names whose meaning may differ between two versions of some scopes."""
    before, after = _versions(old), _versions(new)
    edited = (names for names in before.keys() | after.keys() if before.get(names) != after.get(names))
    return {name for names in edited for name in names}


def class_scopes(project: Project, classes: Iterable[Symbol]) -> list[Scope]:
    """The bodies of some classes and of their ancestors."""
    ancestors = (each for cls in classes for each in project.mro(cls) if not isinstance(each, str))
    return [found.members for each in ancestors for found in project.definitions(each) if found.members]


def mentions_fixtures(code: Tree) -> bool:
    """As `fixture`, `usefixtures` and `getfixturevalue` do."""
    return any("fixture" in word for word in words_in(code))


def _alterations(scope: Scope) -> Iterator[ScopeEntry]:
    modules = {each.name for each in scope.ordered if type(each.node) is Import}  # A call doesn't alter these.
    for statement, conditions in scope.statements():
        if type(statement) is not FunctionDef and (names := frozenset(altered_names(statement))):
            yield ScopeEntry(names - modules or _THE_MODULE, (statement, conditions))
    for name, nodes in later_alterations(scope).items():
        yield ScopeEntry(frozenset([name]), nodes)
    for name, positions in registrations(scope).items():
        yield ScopeEntry(frozenset([name]), tuple(scope.body[position] for position in positions))


def _versions(scopes: Iterable[Scope]) -> dict[frozenset[str], list[Tree]]:
    """The code that binds or alters each name, in order, since the last binding wins. Repeats count once."""
    found: dict[frozenset[str], list[Tree]] = {}
    for scope in scopes:
        for entry in entries(scope):
            earlier = found.setdefault(entry.names, [])
            if entry.code not in earlier[-1:]:
                earlier.append(entry.code)
    return found


def _known_as(definition: Definition) -> frozenset[str]:
    """Its own name, and any that a decorator gives it, as `@fixture(name="cart")` does."""
    given = [keyword(each, "name") for each in definition.decorators if type(each) is Call]
    return frozenset([definition.name, *(each.value for each in given if type(each) is Str)])


def _looks_like_test(definition: Definition) -> bool:
    if definition.kind != "function" or not definition.name.startswith("test"):
        return False
    return not (definition.decorators and mentions_fixtures(definition.decorators))
