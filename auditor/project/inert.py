"""Definitions that describe code or label a release, and do nothing when it runs."""

import re

from auditor.project.decorators import decorator_chain, reads_annotations
from auditor.project.mentions import spells
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import LITERALS, NONE, Node, dotted, walk

_TYPING = ("typing.", "typing_extensions.", "collections.abc.")
_TYPE_MAKERS = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType", "TypedDict")
_METADATA = frozenset(
    {"__version__", "__version_info__", "__version_tuple__", "__author__", "__email__", "__license__"}
    | {"__copyright__", "__url__", "__doc__", "__docformat__"}
)
_ALIAS_HOPS = 3
_VERSION = re.compile(r"v?\d+\.\d+[\w.+-]*").fullmatch


def is_inert(project: Project, symbol: Symbol, definition: Definition) -> bool:
    node = definition.node
    if definition.kind == "function":
        is_abstract = any("abstract" in decorator_chain(each)[-1] for each in definition.decorators)
        is_stub = is_abstract or _is_typing_class(project, symbol.parent) or spells(node[4], ["NotImplementedError"])
        return is_stub and all(statement[0] == "raise" for statement in definition.body)
    if definition.kind == "class":
        return _is_typing_class(project, symbol)
    if symbol.parent.qualname:
        is_bare = node[0] == "field" and node[3] is None
        return is_bare and (_is_typing_class(project, symbol.parent) or not has_fields(project, symbol.parent))
    return definition.name == "__all__" or (node[0] == "assign" and _is_metadata(symbol, node[2]))


def is_type_alias(project: Project, symbol: Symbol, hops: int = _ALIAS_HOPS) -> bool:
    """A bare name, as in `Error = KeyError`, is not one: it is as likely to be called as to annotate."""
    values = [found.node for found in project.bindings(symbol) if found.node[0] != "typealias"]
    return all(
        node[0] == "assign"
        and not dotted(node[2])
        and node[2] != NONE
        and _is_type(project, symbol.path, node[2], hops)
        for node in values
    )


def has_fields(project: Project, cls: Symbol) -> bool:
    """Whether a class's annotated names become fields, as in a dataclass."""
    return any(isinstance(base, str) and base.endswith(".NamedTuple") for base in project.mro(cls)) or any(
        found.decorators or reads_annotations(project, cls, found) for found in project.bindings(cls)
    )


def external_name(project: Project, path: str, node: Node) -> str:
    """The dotted name of what an expression means outside the repository, or ""."""
    return project.resolve(path, dotted(node) or ("",)).external or ""


def _is_metadata(symbol: Symbol, value: Node) -> bool:
    if not all(node[0] in LITERALS or node[0] == "tuple" for node in walk(value)):
        return False
    if symbol.name.lower() in ("version", "version_info", "version_tuple"):
        return value[0] == "tuple" or (value[0] == "str" and bool(_VERSION(value[1])))
    return symbol.name in _METADATA


def _is_typing_class(project: Project, cls: Symbol) -> bool:
    """A Protocol or a TypedDict, which only describes other objects."""
    if not cls.qualname:
        return False
    classes = (found.node for found in project.bindings(cls) if found.kind == "class")
    bases = (base[1] if base[0] == "index" else base for node in classes for base in node[2])
    if any(external_name(project, cls.path, base).endswith(".Protocol") for base in bases):
        return True
    return any(isinstance(base, str) and base.endswith(".TypedDict") for base in project.mro(cls))


def _is_type(project: Project, path: str, node: Node, hops: int) -> bool:
    tag = node[0]
    if tag == "binary":
        return node[1] == "|" and all(_is_type(project, path, side, hops) for side in node[2:])
    if tag == "call":
        return external_name(project, path, node[1]).endswith(_TYPE_MAKERS)
    if tag == "index":
        generic = external_name(project, path, node[1])
        return generic.startswith((*_TYPING, "builtins.")) or (
            node[2][0] != "str" and _is_type(project, path, node[1], hops)
        )
    symbol, external, rest = project.resolve(path, dotted(node) or ("",))
    if symbol and symbol.qualname and not rest:
        return project.kind(symbol) == "class" or (hops > 0 and is_type_alias(project, symbol, hops - 1))
    return node == NONE or (external or "").startswith((*_TYPING, "builtins."))
