"""Which definitions mention a name."""

from collections.abc import Iterable, Iterator, Set
from weakref import WeakKeyDictionary

from auditor.project.bindings import header
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Node, pack
from auditor.syntax.use_scopes import Chain
from auditor.syntax.uses import Uses, uses_in

_MANY_NAMES = 100  # beyond this, searching for each costs more than it saves
_PACKED: WeakKeyDictionary[Module, bytes] = WeakKeyDictionary()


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


def spells(code: Module | Node, names: Iterable[str]) -> bool:
    """Whether a module, or any part of one, holds one of these identifiers, in closed function bodies too."""
    data = packed(code)
    return any(pack(name) in data for name in names)  # a packed string starts with its length, so it matches whole


def packed(code: Module | Node) -> bytes:
    """Facts as bytes, which are quick to search."""
    if not isinstance(code, Module):
        return pack(code)
    if code not in _PACKED:
        _PACKED[code] = pack(code.body)
    return _PACKED[code]


def mentioning(module: Module, names: Set[str]) -> list[Definition]:
    """The definitions, other than imports, that may use one of these names, perhaps imported under another."""
    if len(names) > _MANY_NAMES:
        return [found for found in module.definitions() if found.kind != "import"]
    if not names or not spells(module, names):
        return []
    aliases = {found.name for found in module.ordered if found.node[0] == "from" and found.node[3] in names}
    return [
        found for found in module.definitions() if found.kind != "import" and spells(found.meaning, aliases | names)
    ]


def users_of(project: Project, symbol: Symbol, paths: list[str]) -> Iterator[Symbol]:
    """The definitions in some files that name `symbol` directly, or as an attribute of `self`."""
    for path in paths:
        for definition in mentioning(project.module(path), {symbol.name}):
            user = Symbol(path, definition.qualname)
            by_self = user.parent.qualname and symbol.name in uses_by(definition).own
            if (by_self and project.member(user.parent, symbol.name) == symbol) or any(
                meaning.symbol == symbol for chain in chains_in(definition) for meaning in project.meanings(path, chain)
            ):
                yield user
