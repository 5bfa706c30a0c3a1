"""Which definitions mention a name."""

from collections.abc import Iterator
from functools import lru_cache

from auditor.graph.bindings import header
from auditor.graph.project import Project
from auditor.graph.symbol import Symbol
from auditor.source.module import Definition, Module
from auditor.source.uses import Chain, Uses, uses_in


def uses_by(definition: Definition) -> Uses:
    """What a function's body, a class's header or a variable's value uses."""
    if definition.kind == "function":
        return Uses(*definition.uses)
    node = definition.node
    return uses_in(node[2] + node[3] if definition.kind == "class" else header(node))


def chains_in(definition: Definition) -> tuple[Chain, ...]:
    uses = uses_by(definition)
    decorating = uses_in(definition.decorators).names if definition.decorators else ()
    return uses.names + uses.types + uses.stores + decorating


def names_in(definition: Definition) -> set[str]:
    """Every identifier that a definition reads, whether as a name or as an attribute."""
    uses = uses_by(definition)
    parts = {name for chain in chains_in(definition) for part in chain for name in part.lstrip(":").split(".")}
    return parts.union(uses.attributes, uses.own, uses.inherited)


@lru_cache(maxsize=2048)
def mentions(module: Module) -> dict[str, list[Definition]]:
    """The definitions that mention each identifier. One that is imported under another name counts as both."""
    found: dict[str, list[Definition]] = {}
    for definition in module.definitions():
        for name in names_in(definition):
            found.setdefault(name, []).append(definition)
    for definition in module.ordered:
        if definition.node[0] == "from" and definition.node[3] != definition.name:
            found[definition.node[3]] = found.get(definition.node[3], []) + found.get(definition.name, [])
    return found


def users_of(project: Project, symbol: Symbol, paths: list[str]) -> Iterator[Symbol]:
    """The definitions in some files that name `symbol` directly, or as an attribute of `self`."""
    for path in paths:
        for definition in mentions(project.module(path)).get(symbol.name, ()):
            user = Symbol(path, definition.qualname)
            by_self = user.parent.qualname and symbol.name in uses_by(definition).own
            if (by_self and project.member(user.parent, symbol.name) == symbol) or any(
                meaning.symbol == symbol for chain in chains_in(definition) for meaning in project.meanings(path, chain)
            ):
                yield user
