"""Test classes that take over the parts of `unittest.TestCase`, or of Python, that run a test and judge it."""

from collections.abc import Iterator

from auditor.collect.classes import ancestry, members_of
from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.vocabulary import word_set
from auditor.harness.model import HarnessChange, may_change
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Node, walk
from auditor.syntax.printing import show

_ANY_CLASS = frozenset({"__getattribute__", "__init_subclass__"})
_RUNNING = word_set("""
    run __call__ debug subTest doCleanups defaultTestResult failureException _outcome _callTestMethod _callSetUp
    _callMaybeAsync _testMethodName _baseAssertEqual _getAssertEqualityFunc __unittest_skip__
    __unittest_expecting_failure__ _addUnexpectedSuccess
""")
_PLAIN_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "TestCase")
Parts = dict[str, tuple[str, Node]]  # by name: the file, and the statement


def machinery_changes(both: Comparison) -> Iterator[HarnessChange]:
    if not any(_has_classes(both.head, path) for path in both.changed):
        return
    found: dict[tuple[str, str, Node], list[Test]] = {}
    by_class: dict[Symbol, Parts] = {}
    for test in both.head.tests.values():
        for cls in test.classes[-1:]:
            if cls not in by_class:
                by_class[cls] = _new_parts(both, cls, test)
            for name, (path, node) in by_class[cls].items():
                found.setdefault((name, path, node), []).append(test)
    for (name, path, node), tests in found.items():
        if ids := both.old(tests):
            yield HarnessChange(
                path=path,
                line=both.line_with(path, f"def {name}(" if node[0] == "def" else name),
                message=f"A test class in {path} now has its own {name}. {may_change(ids)}",
                after=show(node),
                tests=ids,
                subject=f"{path}::{name}",
            )


def _has_classes(suite: Suite, path: str) -> bool:
    return any(each.kind == "class" and _may_matter(each) for each in suite.project.module(path).definitions())


def _may_matter(cls: Definition) -> bool:
    names = cls.members.bindings if cls.members else ()
    return bool(cls.node[2] or cls.node[3]) or any(
        name in _RUNNING | _ANY_CLASS or name.startswith(("assert", "fail")) for name in names
    )


def _new_parts(both: Comparison, cls: Symbol, test: Test) -> Parts:
    parts = _parts(both.head, cls, test.kind == "unittest")
    if not parts:
        return {}
    earlier = [both.base.tests[test.id]] if test.id in both.base.tests else [test, *both.vanished]
    known = [_parts(both.base, each.classes[-1], each.kind == "unittest") for each in earlier if each.classes]
    return {
        name: part
        for name, part in parts.items()
        if not any(_meaning(each.get(name)) == _meaning(part) for each in known)
    }


def _meaning(part: tuple[str, Node] | None) -> object:
    return part and (part[1][2:4] + part[1][4][:2] if part[1][0] == "def" else part[1])


def _parts(suite: Suite, cls: Symbol, is_unittest: bool) -> Parts:
    lineage, external = ancestry(suite.lookups, cls)
    members = members_of(lineage)
    parts = {
        name: (symbol.path, member.node)
        for name, (symbol, member) in members.items()
        if name in _ANY_CLASS or (is_unittest and (name in _RUNNING or _is_assertion(name)))
    }
    for symbol, member in members.values() if is_unittest else ():
        for node in walk(member.body) if member.kind == "function" and not member.name.startswith("test") else ():
            if name := _overridden_by(node):
                parts[name] = symbol.path, node
    for base in external:
        if not base.endswith(_PLAIN_BASES):  # it may bring a constructor, or a `run`
            parts[f"base {base}"] = cls.path, ("name", base)
    for symbol, definition in lineage:
        for given in definition.node[3]:
            if given[1] == "metaclass" and given[2][-1] != "ABCMeta":
                parts["metaclass"] = symbol.path, given
    return parts


def _overridden_by(node: Node) -> str | None:
    """The part that a statement in a method replaces on the instance."""
    match node:
        case ("call", ("attr", _, "addTypeEqualityFunc"), *_):
            return "addTypeEqualityFunc"
        case ("assign", (("attr", _, name),), _) | ("call", (*_, "setattr" | "object"), (_, ("str", name), *_), _):
            return str(name) if name in _RUNNING - {"run", "debug"} or _is_assertion(name) else None
    return None


def _is_assertion(name: str) -> bool:
    if not name.startswith(("assert", "fail")):
        return False
    from unittest import TestCase

    return hasattr(TestCase, name)
