"""Definitions that describe code or label a release, and do nothing when it runs."""

import re

from auditor.project.bindings import without_type_arguments
from auditor.project.decorators import decorator_name, reads_annotations
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import (
    Assign,
    BinaryOp,
    Call,
    ClassDef,
    Expr,
    Field,
    FunctionDef,
    Raise,
    Subscript,
    TupleDisplay,
    TypeAlias,
)
from auditor.syntax.queries import body_of, dotted, walk
from auditor.syntax.tree import NONE, Constant, Str
from auditor.syntax.words import words_in

FIELD_KINDS = frozenset({"ClassVar", "InitVar", "KW_ONLY"})  # annotations that change what a field is
_TYPE_MODULES = ("typing.", "typing_extensions.", "collections.abc.", "builtins.")
_TYPE_MAKERS = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType", "TypedDict")
_METADATA = frozenset(
    {"__version__", "__version_info__", "__version_tuple__", "__author__", "__email__", "__license__"}
    | {"__copyright__", "__url__", "__doc__", "__docformat__"}
)
_ALIAS_HOPS = 3
_VERSION = re.compile(r"v?\d+\.\d+[\w.+-]*").fullmatch


def is_inert(project: Project, symbol: Symbol, definition: Definition) -> bool:
    node, holder = definition.node, symbol.parent
    if isinstance(node, FunctionDef):
        return _is_stub(project, holder, node)
    if isinstance(node, ClassDef):
        return _is_typing_class(project, symbol)
    if holder.qualname:
        is_bare_annotation = isinstance(node, Field) and node.value is None
        return is_bare_annotation and (_is_typing_class(project, holder) or not has_fields(project, holder))
    return definition.name == "__all__" or (isinstance(node, Assign) and _is_metadata(symbol.name, node.value))


def is_type_alias(project: Project, symbol: Symbol, hops: int = _ALIAS_HOPS) -> bool:
    """Whether every binding of a symbol is a type. `Error = KeyError` is not: a bare name is as likely to be called."""
    for definition in project.bindings(symbol):
        node = definition.node
        if isinstance(node, TypeAlias):
            continue
        if not isinstance(node, Assign) or dotted(node.value) or node.value == NONE:
            return False
        if not _is_type(project, symbol.path, node.value, hops):
            return False
    return True


def has_fields(project: Project, cls: Symbol) -> bool:
    """Whether a class's annotated names become fields, as in a dataclass."""
    if any(base.endswith(".NamedTuple") for base in project.external_bases(cls)):
        return True
    return any(found.decorators or reads_annotations(project, cls, found) for found in project.bindings(cls))


def external_name(project: Project, path: str, node: Expr) -> str:
    """The dotted name of what an expression means outside the repository, or ""."""
    return project.resolve(path, dotted(node) or ("",)).external or ""


def _is_stub(project: Project, holder: Symbol, function: FunctionDef) -> bool:
    """Whether a function only declares a method for other classes to write."""
    is_declaration = (
        any("abstract" in decorator_name(decorator) for decorator in function.decorators)
        or _is_typing_class(project, holder)
        or "NotImplementedError" in words_in(function.body)
    )
    return is_declaration and all(isinstance(statement, Raise) for statement in body_of(function))


def _is_metadata(name: str, value: Expr) -> bool:
    if not all(isinstance(node, (Constant, TupleDisplay)) for node in walk(value)):
        return False
    if name.lower() in ("version", "version_info", "version_tuple"):
        return isinstance(value, TupleDisplay) or (isinstance(value, Str) and bool(_VERSION(value.value)))
    return name in _METADATA


def _is_typing_class(project: Project, cls: Symbol) -> bool:
    """Whether it is a Protocol or a TypedDict, which only describes other objects."""
    if not cls.qualname:
        return False
    statements = [found.node for found in project.bindings(cls) if isinstance(found.node, ClassDef)]
    direct_bases = (without_type_arguments(base) for statement in statements for base in statement.bases)
    if any(external_name(project, cls.path, base).endswith(".Protocol") for base in direct_bases):
        return True
    return any(base.endswith(".TypedDict") for base in project.external_bases(cls))


def _is_type(project: Project, path: str, node: Expr, hops: int) -> bool:
    match node:
        case BinaryOp(op=op, left=left, right=right):
            return op == "|" and _is_type(project, path, left, hops) and _is_type(project, path, right, hops)
        case Call(function=function):
            return external_name(project, path, function).endswith(_TYPE_MAKERS)
        case Subscript(value=generic, index=index):
            if external_name(project, path, generic).startswith(_TYPE_MODULES):
                return True
            return not isinstance(index, Str) and _is_type(project, path, generic, hops)
    symbol, external, rest = project.resolve(path, dotted(node) or ("",))
    if symbol and symbol.qualname and not rest:
        return project.kind(symbol) == "class" or (hops > 0 and is_type_alias(project, symbol, hops - 1))
    return node == NONE or (external or "").startswith(_TYPE_MODULES)
