"""A test class's ancestors and members."""

from auditor.collect.lookups import Lookups, final_bindings, in_force
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Scope

Binding = tuple[Symbol, Definition]


def ancestry(lookups: Lookups, cls: Symbol) -> tuple[list[Binding], list[str]]:
    """A class and its bases in the repository, nearest first, and the names of its other bases."""
    own = lookups.definition(cls)
    if own is None or own.kind != "class":  # rebound by `Cls = decorate(Cls)`
        own = in_force([each for each in lookups.module(cls.path).definitions() if _is_class(each, cls.qualname)])
    if own is None:
        return [], []
    bases = [base for base in lookups.mro(cls) if base != cls] if own.node[2] else []
    found = [(base, lookups.definition(base)) for base in bases if isinstance(base, Symbol)]
    lineage = [(base, definition) for base, definition in found if definition and definition.kind == "class"]
    return [(cls, own), *lineage], [base for base in bases if isinstance(base, str)]


def _is_class(definition: Definition, qualname: str) -> bool:
    return definition.kind == "class" and definition.qualname == qualname


def members_of(lineage: list[Binding]) -> dict[str, Binding]:
    members = {}
    for cls, definition in reversed(lineage):
        for name, member in final_bindings(definition.members or Scope(())).items():
            members[name] = Symbol(cls.path, member.qualname), member
    return members


def scope_of(lookups: Lookups, symbol: Symbol) -> Scope:
    """The module or class body in which a symbol is bound."""
    module = lookups.module(symbol.path)
    owner = symbol.qualname.rpartition(".")[0]
    found = in_force([each for each in module.definitions() if _is_class(each, owner)]) if owner else None
    return found.members if found and found.members else module
