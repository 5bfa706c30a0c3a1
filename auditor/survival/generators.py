"""Recognises the statements and classes that make tests as their module runs."""

import re
from collections.abc import Iterator

from auditor.collect.lookups import body_words, callee
from auditor.project.layout import module_stem
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    Block,
    Call,
    ClassDef,
    Expr,
    ExprStatement,
    For,
    FunctionDef,
    Lambda,
    Name,
    Statement,
    Subscript,
)
from auditor.syntax.queries import body_of, dotted, walk
from auditor.syntax.tree import Str

_CLASS_HOOKS = ("__new__", "__init_subclass__")
_NAMESPACES = ("globals", "locals", "vars")
_TEST_PREFIX = re.compile(r"test(_[\w%{}]*)?").fullmatch


def factory_of(project: Project, path: str, statement: Statement) -> Definition | None:
    """For `test_small = make_test(3)`, the function of the test code that builds the test."""
    match statement:
        case Assign(targets=(Name(id=name),), value=Call(function=maker)) if name.startswith(("test", "Test")):
            if symbol := _in_test_code(project, path, maker):
                return next(filter(_builds_checks, project.definitions(symbol)), None)
    return None


def _builds_checks(definition: Definition) -> bool:
    has_checks = any(word.startswith(("assert", "raises")) for word in body_words(definition))
    return has_checks and any(isinstance(node, (FunctionDef, Lambda)) for node in walk(definition.body))


def plugin_rows(module: Module, path: str) -> list[Statement]:
    """The functions that pytest-cases, and the tables that testscenarios, turns into rows."""
    found = []
    if "pytest_cases" in module.words or "cases" in module_stem(path).split("_"):
        found += [each.node for each in module.definitions() if each.function and each.name.startswith("case_")]
    if "testscenarios" in module.words:
        found += [each.node for each in module.definitions() if each.name == "scenarios"]
    return found


def _in_test_code(project: Project, path: str, name: Expr) -> Symbol | None:
    chain = dotted(name)
    symbol = project.resolve(path, chain).symbol if chain else None
    return symbol if symbol and project.role(symbol.path) == "test" else None


def makes_tests(project: Project, path: str, cls: ClassDef) -> bool:
    """Whether a class names new tests as its subclasses or instances are made, or is given tests by other code."""
    hooks = tuple(_hooks_of(project, path, cls, seen=set()))
    return any(type(node) is Str and _TEST_PREFIX(node.value) for node in walk(hooks))


def _hooks_of(project: Project, path: str, cls: ClassDef, seen: set[Symbol]) -> Iterator[Block]:
    """The code that may add methods to a class: in itself, its metaclass, its bases and its decorators."""
    yield from (body_of(each) for each in cls.body if isinstance(each, FunctionDef) and each.name in _CLASS_HOOKS)
    metaclasses = [given.value for given in cls.keywords if given.name == "metaclass"]
    for maker in (*metaclasses, *cls.bases, *map(callee, cls.decorators)):
        symbol = _in_test_code(project, path, maker)
        if symbol is None or symbol in seen:
            continue
        seen.add(symbol)
        for definition in project.definitions(symbol):
            if isinstance(definition.node, ClassDef):
                yield from _hooks_of(project, symbol.path, definition.node, seen)
            elif "setattr" in body_words(definition):
                yield definition.body


def sets_tests(module: Module, statement: Statement) -> bool:
    """As with `setattr(TestCart, f"test_{name}", check)`, there or in a function that it calls."""
    if not isinstance(statement, (For, ExprStatement, Assign)):
        return False
    called = {node.function.id for node in walk(statement) if type(node) is Call and type(node.function) is Name}
    helpers = [definition.body for name in called for definition in module.bindings.get(name, ())]
    names = (_name_set_by(node) for node in walk((statement, *helpers)) if isinstance(node, (Call, Assign)))
    return any(name is not None and _is_test_name(name, statement) for name in names)


def _name_set_by(node: Call | Assign) -> Expr | None:
    match node:
        case Call(function=Name(id="setattr"), args=(_, name, _)):
            return name
        case Assign(targets=(Subscript(value=Call(function=Name(id=scope)), index=name),)) if scope in _NAMESPACES:
            return name
        case Call(function=Attribute(value=Call(function=Name(id=scope)), name="update"), args=(members,)):
            return members if scope in _NAMESPACES else None
        case Call(function=Name(id="type"), args=(_, _, members)):
            return members
    return None


def _is_test_name(name: Expr, statement: Statement) -> bool:
    spelling = statement if type(name) is Name else name
    return any(type(node) is Str and node.value.lower().startswith("test") for node in walk(spelling))
