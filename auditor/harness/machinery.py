"""Test classes that take over the parts of `unittest.TestCase`, or of Python, that run a test and judge it."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple
from unittest import TestCase

from auditor.closure import reachable
from auditor.collect.classes import ancestry, members_of
from auditor.collect.collector import Test
from auditor.collect.lookups import body_words
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.vocabulary import word_set
from auditor.harness.model import HarnessChange, may_change
from auditor.harness.searches import last_word, statement_holding
from auditor.project.bindings import are_same
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Assign, Attribute, Call, ClassDef, FunctionDef, ImportFrom, Name, Statement, Subscript
from auditor.syntax.printing import show
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Node, Str, Tree
from auditor.syntax.words import words_in

_ANY_CLASS = frozenset({"__getattribute__", "__init_subclass__"})
_RUNNING = word_set("""
    run __call__ debug subTest doCleanups defaultTestResult failureException _outcome _callTestMethod _callSetUp
    _callMaybeAsync _testMethodName _baseAssertEqual _getAssertEqualityFunc __unittest_skip__
    __unittest_expecting_failure__ _addUnexpectedSuccess
""")
_ASSERTION_PREFIXES = ("assert", "fail")
_PLAIN_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "TestCase")


class _Override(NamedTuple):
    node: Node
    symbol: Symbol  # the definition that holds, or is, `statement`
    statement: Statement | None

    @property
    def meaning(self) -> object:
        if isinstance(self.node, FunctionDef):
            return self.node.parameters, self.node.decorators, self.node.body
        return self.node


def machinery_changes(both: Comparison) -> Iterator[HarnessChange]:
    with_classes = {path for path in both.changed if _has_classes(both.head, path)}
    if not with_classes:
        return
    found: dict[tuple[str, str, Node], tuple[_Override, list[Test]]] = {}
    by_class: dict[Symbol, dict[str, _Override]] = {}
    for test in _tests_with_changed_classes(both, with_classes):
        for cls in test.classes[-1:]:
            if cls not in by_class:
                by_class[cls] = _new_overrides(both, test)
            for name, override in by_class[cls].items():
                _, tests = found.setdefault((name, override.symbol.path, override.node), (override, []))
                tests.append(test)
    for (name, path, node), (override, tests) in found.items():
        if ids := both.old(tests):
            yield HarnessChange(
                path=path,
                line=both.line_with(path, f"def {name}(" if isinstance(node, FunctionDef) else name),
                qualname=override.symbol.qualname,
                statement=override.statement,
                message=f"A test class in {path} now has its own {name}. {may_change(ids)}",
                after=show(node),
                tests=ids,
                subject=f"{path}::{name}",
            )


def _tests_with_changed_classes(both: Comparison, with_classes: set[str]) -> Iterable[Test]:
    """A test class can gain a member only from a changed file that it lies in or inherits from."""
    head = both.head
    modules = with_classes | {path for path in both.changed if _imports_differ(both, path)}
    shipped = [path for path in modules if head.project.role(path) == "production"]
    gaining = {name for path in shipped for name in _gaining_overrides(both, path)}
    heirs = reachable(sorted(gaining), partial(_names_made_from, head.project))
    inheriting = head.project.files_spelling(heirs, head.project.roles.named_aside)
    files = head.files_resting_on(modules.difference(shipped) | inheriting)
    return (test for path in files for test in head.tests_in(path))


def _names_made_from(project: Project, name: str) -> Iterator[str]:
    """The subclasses and aliases of anything by this name."""
    for path in sorted(project.files_spelling([name], project.roles.usage.may_be_shipped)):
        for definition in project.skimmed(path).definitions_spelling([name]):
            if definition.kind != "function" and name in words_in(_origin_of(definition.heading)):
                yield definition.name


def _origin_of(statement: Statement) -> Tree:
    match statement:
        case ClassDef(bases=bases):
            return bases
        case ImportFrom() | Assign(value=Name() | Attribute() | Subscript()):
            return statement
    return ()


def _imports_differ(both: Comparison, path: str) -> bool:
    """Whether a name, perhaps that of a base class, is now imported from somewhere else."""
    before, after = (suite.project.module(path).bindings for suite in (both.base, both.head))
    imported = (name for name, now in after.items() if any(each.kind == "import" for each in now))
    return any(name in before and not are_same(before[name], after[name]) for name in imported)


def _gaining_overrides(both: Comparison, path: str) -> list[str]:
    """The old names in production code that would do more to run a test, if its class inherited from them."""
    before, after = (suite.project.module(path) for suite in (both.base, both.head))
    edited = (name for name, old in before.bindings.items() if not are_same(old, after.bindings.get(name, [])))
    return [name for name in edited if not set(_runner_parts(after, name)) <= set(_runner_parts(before, name))]


def _runner_parts(module: Module, name: str) -> Iterator[object]:
    """Where a class comes from, and those of its members that `_overrides` may count."""
    for definition in module.live(name):
        if definition.kind == "import":
            yield definition.node
        if isinstance(definition.node, ClassDef):
            yield definition.node.bases, definition.node.keywords
        for member in definition.members.ordered if definition.members else ():
            if member.name in _ANY_CLASS or member.name in _RUNNING or _is_assertion(member.name):
                yield member.node
            if any(word == "addTypeEqualityFunc" or _is_telling(word) for word in body_words(member)):
                yield member.node


def _has_classes(suite: Suite, path: str) -> bool:
    return any(map(_may_override, suite.project.module(path).definitions()))


def _may_override(definition: Definition) -> bool:
    if not isinstance(definition.node, ClassDef) or definition.members is None:
        return False
    if definition.node.bases or definition.node.keywords:
        return True
    names = definition.members.bindings
    return any(name in _RUNNING or name in _ANY_CLASS or name.startswith(_ASSERTION_PREFIXES) for name in names)


def _new_overrides(both: Comparison, test: Test) -> dict[str, _Override]:
    overrides = _overrides(both.head, test)
    if not overrides:
        return {}
    earlier = [both.base.tests[test.id]] if test.id in both.base.tests else [test, *both.vanished]
    known = {(name, old.meaning) for each in earlier for name, old in _overrides(both.base, each).items()}
    return {name: override for name, override in overrides.items() if (name, override.meaning) not in known}


def _overrides(suite: Suite, test: Test) -> dict[str, _Override]:
    """Those of a test's class, by the name of what each replaces."""
    if not test.classes:
        return {}
    *_, cls = test.classes
    is_unittest = test.kind == "unittest"
    lineage, external = ancestry(suite.lookups, cls)
    members = members_of(lineage)
    found = {
        name: _Override(member.node, symbol, member.node)
        for name, (symbol, member) in members.items()
        if name in _ANY_CLASS or (is_unittest and (name in _RUNNING or _is_assertion(name)))
    }
    for symbol, member in members.values():
        if is_unittest and not member.name.startswith("test"):
            found.update(_instance_overrides(symbol, member))
    header = next((definition.node for _, definition in lineage), None)
    for base in external:
        if not base.endswith(_PLAIN_BASES):  # It may bring a constructor, or a `run`.
            found[f"base {base}"] = _Override(Name(base), cls, header)
    for symbol, definition in lineage:
        for given in definition.node.keywords if isinstance(definition.node, ClassDef) else ():
            if given.name == "metaclass" and last_word(given.value) != "ABCMeta":
                found["metaclass"] = _Override(given, symbol, definition.node)
    return found


def _instance_overrides(symbol: Symbol, method: Definition) -> Iterator[tuple[str, _Override]]:
    body = method.body
    for node in walk(body):
        if name := _replaced_by(node):
            yield name, _Override(node, symbol, statement_holding(node, body))


def _replaced_by(node: Node) -> str | None:
    """The part of `TestCase` that some code in a method replaces on the instance."""
    match node:
        case Call(function=Attribute(name="addTypeEqualityFunc")):
            return "addTypeEqualityFunc"
        case Assign(targets=(Attribute(name=name),)):
            return name if _is_telling(name) else None
        case Call(args=(_, Str(value=name), *_)) if final_name(node.function) in ("setattr", "object"):
            return name if _is_telling(name) else None
    return None


def _is_telling(attribute: str) -> bool:
    """Whether an object with this attribute is surely a `TestCase`. Many others have a `run` or a `debug`."""
    return (attribute in _RUNNING and attribute not in ("run", "debug")) or _is_assertion(attribute)


def _is_assertion(name: str) -> bool:
    return name.startswith(_ASSERTION_PREFIXES) and hasattr(TestCase, name)
