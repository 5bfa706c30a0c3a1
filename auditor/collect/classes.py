"""A test class's ancestors and members, and what would keep pytest from making an instance of it."""

from collections.abc import Set
from typing import NamedTuple

from auditor.collect.lookups import Lookups, callee
from auditor.project.bindings import final_bindings, in_force
from auditor.project.symbol import Symbol
from auditor.project.values import Binding, spelled
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import ClassDef
from auditor.syntax.queries import dotted

_ABSTRACT_DECORATORS = frozenset({"abstractmethod", "abstractproperty"})
_GENERATES_INIT = frozenset({"dataclass", "define", "frozen", "mutable", "s", "attrs"})
_BASES_WITH_INIT = ("builtins.", "enum.", "typing.NamedTuple", "pydantic.BaseModel")

Members = dict[str, Binding]


class Ancestry(NamedTuple):
    lineage: list[Binding]  # the class and its bases in the repository, nearest first
    external: list[str]  # the dotted names of its other bases


def ancestry(lookups: Lookups, cls: Symbol) -> Ancestry:
    own = lookups.definition(cls)
    if own is None or own.kind != "class":  # rebound by `Cls = decorate(Cls)`
        own = _class_statement(lookups.module(cls.path), cls.qualname)
    if own is None or not isinstance(own.node, ClassDef):
        return Ancestry([], [])
    found = Ancestry([Binding(cls, own)], [])
    if not own.node.bases:
        return found
    for base in lookups.mro(cls):
        if isinstance(base, str):
            found.external.append(base)
        elif base != cls and (definition := lookups.definition(base)) and definition.kind == "class":
            found.lineage.append(Binding(base, definition))
    return found


def members_of(lineage: list[Binding]) -> Members:
    """A class's attributes, inherited ones included."""
    members = {}
    for cls, definition in reversed(lineage):
        for name, member in final_bindings(definition.members or Scope(())).items():
            members[name] = Binding(Symbol(cls.path, member.qualname), member)
    return members


def scope_of(lookups: Lookups, symbol: Symbol) -> Scope:
    """The module or class body in which a symbol is bound."""
    module = lookups.module(symbol.path)
    owner = symbol.parent.qualname
    if owner and (cls := _class_statement(module, owner)) and cls.members:
        return cls.members
    return module


def is_abstract(lookups: Lookups, ancestors: Ancestry, members: Members) -> bool:
    if not any(is_decorated(member.definition, _ABSTRACT_DECORATORS) for member in members.values()):
        return False
    return "abc.ABC" in ancestors.external or any(_has_abc_metaclass(lookups, cls) for cls in ancestors.lineage)


def has_constructor(ancestors: Ancestry, members: Members) -> bool:
    return (
        "__init__" in members
        or "__new__" in members
        or any(is_decorated(cls.definition, _GENERATES_INIT) for cls in ancestors.lineage)
        or any(base.startswith(_BASES_WITH_INIT) and base != "builtins.object" for base in ancestors.external)
    )


def is_decorated(definition: Definition, names: Set[str]) -> bool:
    """Whether it has a decorator, other than a pytest mark, whose last name is one of these."""
    chains = (dotted(callee(decorator)) for decorator in definition.decorators)
    return any(chain and chain[-1] in names and "mark" not in chain for chain in chains)


def _has_abc_metaclass(lookups: Lookups, cls: Binding) -> bool:
    node = cls.definition.node
    return isinstance(node, ClassDef) and any(
        given.name == "metaclass" and spelled(lookups.module(cls.symbol.path), given.value) == "abc.ABCMeta"
        for given in node.keywords
    )


def _class_statement(module: Scope, qualname: str) -> Definition | None:
    """The last `class` statement with this name, even if the name is rebound later."""
    return in_force([each for each in module.definitions() if each.kind == "class" and each.qualname == qualname])
