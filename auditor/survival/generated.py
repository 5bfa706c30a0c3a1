"""Tests that exist only once code has run: a hook's own items and files, and functions that a module sets by name."""

from collections.abc import Iterator, Set

from msgspec.structs import replace

from auditor.collect.presumed import file_hook
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.project.values import spelled
from auditor.survival.data_edits import data_loss
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.syntax.encoding import digest
from auditor.syntax.module import Module
from auditor.syntax.nodes import (
    Assign,
    Block,
    Call,
    ClassDef,
    DictDisplay,
    Display,
    Expr,
    ExprStatement,
    For,
    FunctionDef,
    Keyword,
    Name,
    Pair,
    Parameter,
    Statement,
    Subscript,
)
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Node, Str

_COLLECTORS = tuple(f"pytest.{name}" for name in ("Item", "Function", "Collector", "File", "Module", "Class"))
_CLASS_HOOKS = ("__new__", "__init_subclass__")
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
    before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str], data: list[str]
) -> Iterator[Loss]:
    """These tests have no ids, so a file's path stands for them. They never vote."""
    base, head = before.suite, after.suite
    yield from _case_file_losses(base, head, changed, data)
    kept = {each for path in _test_modules(head, changed) for each in _generating_code(after, path)}
    for path in _test_modules(base, changed):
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
        hook = file_hook(base.lookups, base.plugins_for(path), path)
        copies = (each for each in written if head.tree.files[each] == base.tree.files[path])
        if hook and not any(file_hook(head.lookups, head.plugins_for(copy), copy) for copy in copies):
            how = "rewritten" if path in head.tree.files else "deleted"
            reason = Reason.CASE_FILE_CHANGED
            yield replace(data_loss(base, head, path), tests=(path,), reason=reason, detail=wording(reason, hook, how))


def _generating_code(forms: NormalFormBuilder, path: str) -> list[Node]:
    """The statements that make tests, and the module's own definitions that they use."""
    module = forms.suite.project.module(path)
    found = [_bare(statement) for statement in module.body if _sets_tests(module, statement)]
    for statement in module.body:
        if type(statement) is ClassDef and any(spelled(module, base) in _COLLECTORS for base in statement.bases):
            found.append(_bare_collector(forms, path, statement))
        elif type(statement) is ClassDef and _makes_tests(module, statement):
            members = [each for each in statement.body if not _is_test_method(each)]
            found.append(_BareClass(statement.name, statement.bases, statement.keywords, statement.decorators, ()))
            found += [part for each in members for part in _rows(each) or [_bare(each)]]
    seen: set[str] = set()
    for code in found:  # It grows as we go.
        for name in sorted({node.id for node in walk(code) if type(node) is Name} - seen):
            seen.add(name)
            for definition in module.bindings.get(name, ()):
                if definition.kind in ("function", "variable"):
                    found += _rows(definition.node) or [_bare(definition.node)]
    return found


def _makes_tests(module: Module, cls: ClassDef) -> bool:
    """Whether a class names new tests as its subclasses or instances are made, or is made by such a class."""
    makers = [given.value for given in cls.keywords if given.name == "metaclass"] + list(cls.bases)
    related = [each.node for maker in makers for each in module.live(final_name(maker))]
    methods = [member for each in (cls, *related) if isinstance(each, ClassDef) for member in each.body]
    hooks = [body_of(each) for each in methods if isinstance(each, FunctionDef) and each.name in _CLASS_HOOKS]
    return any(type(node) is Str and node.value in ("test", "test_") for node in walk(tuple(hooks)))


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


def _sets_tests(module: Module, statement: Statement) -> bool:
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
        case Assign(targets=(Subscript(value=Call(function=Name(id="globals" | "locals" | "vars")), index=name),)):
            return name
    return None


def _is_test_name(name: Expr, statement: Statement) -> bool:
    spelling = statement if type(name) is Name else name
    return any(type(node) is Str and node.value.lower().startswith("test") for node in walk(spelling))
