"""How a function or a dataclass may be called, and whether old calls fit a new signature."""

from typing import NamedTuple

from auditor.project.decorators import decorator_name
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_private
from auditor.syntax.module import Scope
from auditor.syntax.nodes import Expr, Field, FunctionDef, Keyword, Parameter, ParameterKind
from auditor.syntax.printing import show
from auditor.syntax.queries import walk
from auditor.syntax.tree import TRUE
from auditor.syntax.words import words_in

_BY_POSITION: tuple[ParameterKind, ...] = ("positional", "either")
_BY_NAME: tuple[ParameterKind, ...] = ("either", "keyword")
_VARIADIC: tuple[ParameterKind, ...] = ("*", "**")


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    is_async: bool = False

    def text(self, name: str) -> str:
        words = []
        kinds = [parameter.kind for parameter in self.parameters]
        for index, parameter in enumerate(self.parameters):
            if parameter.kind == "keyword" and "*" not in kinds and kinds.index("keyword") == index:
                words.append("*")
            words.append(show(parameter))
            if parameter.kind == "positional" and "positional" not in kinds[index + 1 :]:
                words.append("/")
        prefix = "async " if self.is_async else ""
        return f"{prefix}{name}({', '.join(words)})"

    def names(self, *kinds: ParameterKind) -> list[str]:
        return [parameter.name for parameter in self.parameters if parameter.kind in kinds]


def is_public(symbol: Symbol) -> bool:
    return bool(symbol.qualname) and not any(map(is_private, symbol.qualname.split(".")))


def signature_of(project: Project, symbol: Symbol) -> Signature | None:
    for definition in project.bindings(symbol):
        if isinstance(definition.node, FunctionDef):
            return Signature(definition.node.parameters, definition.node.is_async)
        if definition.members and "dataclass" in map(decorator_name, definition.decorators):
            return _dataclass_signature(definition.members, definition.decorators)
    return None


def breakage(old: Signature, new: Signature) -> str | None:
    """The first reason why a call that fitted the old signature may fail, or mean something else."""
    if old.is_async != new.is_async:
        return "it is now async" if new.is_async else "it is no longer async"
    for parameter in old.parameters:
        if parameter.kind in _VARIADIC and not new.names(parameter.kind):
            return f"{parameter.kind}{parameter.name} is gone"
    return _broken_keyword(old, new) or _broken_position(old, new) or _broken_default(old, new)


def _dataclass_signature(members: Scope, decorators: tuple[Expr, ...]) -> Signature:
    kind: ParameterKind = "keyword" if Keyword("kw_only", TRUE) in walk(decorators) else "either"
    parameters = [
        Parameter(member.name, kind, member.node.value)
        for member in members.ordered
        if isinstance(member.node, Field) and "ClassVar" not in words_in(member.node.annotation)
    ]
    return Signature(tuple(parameters))


def _broken_keyword(old: Signature, new: Signature) -> str | None:
    if new.names("**"):
        return None
    for name in old.names(*_BY_NAME):
        if name in new.names("positional"):
            return f"{name} can no longer be passed by name"
        if name not in new.names(*_BY_NAME):
            return f"{name} is gone"
    return None


def _broken_position(old: Signature, new: Signature) -> str | None:
    positional = new.names(*_BY_POSITION)
    for index, name in enumerate(old.names(*_BY_POSITION)):
        if name in positional and positional.index(name) != index:
            return f"{name} has moved"
        if index >= len(positional) and not new.names("*"):
            return f"{name} can no longer be passed by position"
    return None


def _broken_default(old: Signature, new: Signature) -> str | None:
    old_positional = old.names(*_BY_POSITION)
    old_defaults = {parameter.name: parameter.default for parameter in old.parameters}
    for index, parameter in enumerate(new.parameters):
        old_name = parameter.name
        if parameter.kind == "positional" and index < len(old_positional):  # No caller knows its name.
            old_name = old_positional[index]
        old_default = old_defaults.get(old_name)
        was_required = old_name in old_defaults and old_default is None
        if parameter.default is None and parameter.kind not in _VARIADIC and not was_required:
            return f"{parameter.name} is now required"
        if old_default is not None and old_default != parameter.default:
            return f"the default of {parameter.name} is different"
    return None
