"""Base classes, in Python's order of lookup."""

from typing import TYPE_CHECKING

from auditor.project.names import Lookup
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Node, dotted

if TYPE_CHECKING:
    from auditor.project.project import Project

Ancestor = Symbol | str  # a string for a class outside the repository
UNKNOWN = "<unknown>"  # a base that is computed
MAX_DEPTH = 60  # of inheritance


def linearise(project: "Project", cls: Symbol) -> list[Ancestor]:
    """The C3 order, starting with `cls`.

    It borrows no other class's order, or where a cycle is cut would depend on which class was asked about first.
    """
    done: dict[Symbol, list[Ancestor]] = {}

    def order_of(each: Symbol, below: tuple[Symbol, ...]) -> list[Ancestor]:
        if each not in done:
            below = (*below, each)
            bases = project.memo.recall((each, "bases"), bases_of, project, each) if len(below) <= MAX_DEPTH else []
            above = [base for base in bases if base not in below]
            done[each] = _merge(each, [[base] if isinstance(base, str) else order_of(base, below) for base in above])
        return done[each]

    return order_of(cls, ())


def _merge(cls: Symbol, orders: list[list[Ancestor]]) -> list[Ancestor]:
    if len(orders) == 1:
        return [cls, *orders[0]]
    merged: list[Ancestor] = [cls]
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders if not any(order[0] in other[1:] for other in orders))
        merged.append(next(heads, orders[0][0]))
        orders = [[ancestor for ancestor in order if ancestor != merged[-1]] for order in orders]
    return merged


def bases_of(project: "Project", cls: Symbol) -> list[Ancestor]:
    if project.kind(cls) != "class":
        return []
    found = [
        _base(project, cls, definition, base, MAX_DEPTH)
        for definition in project.module(cls.path).find(cls.qualname)
        if definition.kind == "class"
        for base in definition.node[2]
    ]
    return [base for base in dict.fromkeys(found) if base != "builtins.object"]


def _base(project: "Project", holder: Symbol, definition: Definition, node: Node, hops: int) -> Ancestor:
    while node[0] == "index":  # Generic[T]
        node = node[1]
    parts = dotted(node)
    if parts is None or not hops:
        return UNKNOWN
    symbol, external, rest = _seen_from(project, holder, definition, parts)
    if symbol is None or rest:
        return external or UNKNOWN
    if project.kind(symbol) == "class":
        return symbol
    aliases = [alias for alias in project.module(symbol.path).find(symbol.qualname) if alias.node[0] == "assign"]
    return _base(project, symbol, aliases[-1], aliases[-1].node[2], hops - 1) if aliases else UNKNOWN


def _seen_from(project: "Project", holder: Symbol, definition: Definition, parts: tuple[str, ...]) -> Resolved:
    lookup = Lookup(project)
    sibling = holder.parent.child(parts[0])
    if holder.parent.qualname and sibling != holder and project.kind(sibling):
        return lookup.attributes(sibling, parts[1:])[0]
    if parts[0] == holder.qualname:  # `class Order(Order)` extends the earlier binding
        return next(iter(lookup.name(holder.path, parts, before=definition)), Resolved(None, None, ()))
    return project.resolve(holder.path, parts)
