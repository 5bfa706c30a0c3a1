"""Tests that exist only once code has run: a hook's own items and files, and functions that a module sets by name."""

from collections.abc import Iterator, Set
from fnmatch import fnmatchcase

from msgspec.structs import replace

from auditor.collect.presumed import file_hook
from auditor.collect.suite import Suite
from auditor.models.plugins import FILE_COLLECTING_PLUGINS
from auditor.project.layout import file_name
from auditor.project.requirements import listed_anywhere
from auditor.project.symbol import Symbol
from auditor.project.values import spelled
from auditor.survival.data_edits import data_loss
from auditor.survival.generators import factory_of, makes_tests, plugin_rows, sets_tests
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import (
    Assign,
    Block,
    ClassDef,
    DictDisplay,
    Display,
    Expr,
    For,
    FunctionDef,
    Keyword,
    Name,
    Pair,
    Parameter,
    Statement,
)
from auditor.syntax.queries import body_of, walk
from auditor.syntax.tree import Node, Str

_COLLECTORS = tuple(f"pytest.{name}" for name in ("Item", "Function", "Collector", "File", "Module", "Class"))
_REPORTING = ("repr_failure", "reportinfo", "__repr__")


# Definitions, cut down to what decides the tests that they make. Fingerprints rest on these tags and fields.


class _BareFunction(Node, frozen=True, tag="def"):
    name: str
    parameters: tuple[Parameter, ...]
    decorators: tuple[Expr, ...]
    body: Block
    is_async: bool


class _BareLoop(Node, frozen=True, tag="for"):
    target: Expr
    iterable: Expr
    body: tuple[Node, ...]
    otherwise: Block


class _BareClass(Node, frozen=True, tag="class"):
    name: str
    bases: tuple[Expr, ...]
    keywords: tuple[Keyword, ...]
    decorators: tuple[Expr, ...]
    members: tuple[Node, ...]


class _TableRow(Node, frozen=True, tag="assign"):
    table: tuple[Expr, ...]
    row: Expr | Pair


def generated_losses(
    before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str], touched: list[str], data: list[str]
) -> Iterator[Loss]:
    """These tests have no ids, so a file's path stands for them. They never vote.

    `touched` are the test files that may rest on the change.
    """
    base, head = before.suite, after.suite
    yield from _case_file_losses(base, head, changed, data)
    paths = {*changed, *touched}
    kept = {each for path in _test_modules(head, paths) for each in _generating_code(after, path)}
    for path in _test_modules(base, paths):
        if lost := [each for each in _generating_code(before, path) if each not in kept]:
            yield Loss(
                reason=Reason.GENERATOR_CHANGED,
                tests=(path,),
                path=path,
                qualname=next((each.name for each in lost if isinstance(each, (_BareFunction, _BareClass))), ""),
                detail=wording(Reason.GENERATOR_CHANGED),
                content=digest((lost, _generating_code(after, path))),
            )


def _test_modules(suite: Suite, paths: Set[str]) -> list[str]:
    return [path for path in sorted(paths & suite.project.layout.python) if suite.project.role(path) == "test"]


def _case_file_losses(base: Suite, head: Suite, changed: Set[str], data: list[str]) -> Iterator[Loss]:
    written = changed & head.tree.files.keys()
    for path in data:
        hook = _collector_of(base, path)
        copies = (each for each in written if head.tree.files[each] == base.tree.files[path])
        if hook and not any(_collector_of(head, copy) for copy in copies):
            how = "rewritten" if path in head.tree.files else "deleted"
            reason = Reason.CASE_FILE_CHANGED
            yield replace(data_loss(base, head, path), tests=(path,), reason=reason, detail=wording(reason, hook, how))


def _collector_of(suite: Suite, path: str) -> str | None:
    """The conftest, or the plugin among the project's requirements, that makes tests of a file."""
    plugins = {name for name, pattern in FILE_COLLECTING_PLUGINS.items() if fnmatchcase(file_name(path), pattern)}
    if plugins:
        plugins &= listed_anywhere(suite.tree)
    return file_hook(suite.lookups, suite.plugins_for(path), path) or min(plugins, default=None)


def _generating_code(forms: NormalFormBuilder, path: str) -> list[Node]:
    """The statements that make tests, and the module's own definitions that they use."""
    project = forms.suite.project
    module = project.module(path)
    found = [_bare(statement) for statement in module.body if sets_tests(module, statement)]
    for statement in module.body:
        if type(statement) is ClassDef and any(spelled(module, base) in _COLLECTORS for base in statement.bases):
            found.append(_bare_collector(forms, path, statement))
        elif type(statement) is ClassDef and makes_tests(project, path, statement):
            members = [each for each in statement.body if not _is_test_method(each)]
            found.append(_BareClass(statement.name, statement.bases, statement.keywords, statement.decorators, ()))
            found += [part for each in members for part in _rows(each) or [_bare(each)]]
    found += [part for each in plugin_rows(module, path) for part in _rows(each) or [_bare(each)]]
    for variable in (each.node for each in module.definitions() if each.kind == "variable"):
        if factory := factory_of(project, path, variable):
            found += [variable, _bare(factory.node)]
    seen: set[str] = set()
    for code in found:  # It grows as we go.
        for name in sorted({node.id for node in walk(code) if type(node) is Name} - seen):
            seen.add(name)
            for definition in module.bindings.get(name, ()):
                if definition.kind in ("function", "variable"):
                    found += _rows(definition.node) or [_bare(definition.node)]
    return found


def _is_test_method(member: Statement) -> bool:
    return isinstance(member, FunctionDef) and member.name.startswith("test")


def _bare_collector(forms: NormalFormBuilder, path: str, cls: ClassDef) -> _BareClass:
    """Without the methods that only word a report, and with `runtest` reduced to what it checks."""
    meaning = forms.meaning_of(Symbol(path, f"{cls.name}.runtest"))
    members: list[Node] = []
    for member in cls.body:
        method = member.name if type(member) is FunctionDef else None
        if method == "runtest" and meaning:
            members.append(Str(meaning))
        elif method not in _REPORTING:
            members.append(_bare(member))
    return _BareClass(cls.name, cls.bases, cls.keywords, cls.decorators, tuple(members))


def _bare(node: Statement) -> Node:
    """With bodies unpacked, and without annotations."""
    if type(node) is FunctionDef:
        return _BareFunction(node.name, node.parameters, node.decorators, body_of(node), node.is_async)
    if type(node) is For:
        return _BareLoop(node.target, node.iterable, tuple(map(_bare, node.body)), node.otherwise)
    return node


def _rows(statement: Statement) -> list[Node]:
    """A table row by row, so that it may grow."""
    match statement:
        case Assign(value=Display(items=items)):
            return [_TableRow(statement.targets, item) for item in items]
        case Assign(value=DictDisplay(pairs=pairs)):
            return [_TableRow(statement.targets, pair) for pair in pairs]
    return []
