"""Base classes, in Python's order of lookup."""

from auditor.project.bindings import right_hand_side
from auditor.project.names import NameResolver
from auditor.project.revision import Revision
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import ClassDef, Expr, Subscript
from auditor.syntax.queries import dotted
from auditor.syntax.uses import Chain

Ancestor = Symbol | str  # a string for a class outside the repository
UNKNOWN = "<unknown>"  # a base that is computed
MAX_DEPTH = 60  # of inheritance, and of aliases for one base


class Hierarchy:
    """A revision's classes.

    It makes the name resolver, since each needs the other: a base is a name, and `Order.total` may be inherited.
    """

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._in_progress: set[Symbol] = set()
        self.names = NameResolver(revision, self.member)

    def mro(self, cls: Symbol) -> list[Ancestor]:
        if cls in self._in_progress:  # One of its own bases, such as `Outer.Inner`, is being looked up through it.
            return [cls]
        return self._revision.memo.recall((cls,), self._find_mro, cls)

    def member(self, cls: Symbol, name: str) -> Symbol | None:
        for ancestor in self.mro(cls):
            if not isinstance(ancestor, str) and self._revision.kind(member := ancestor.child(name)):
                return member
        return None

    def _find_mro(self, cls: Symbol) -> list[Ancestor]:
        self._in_progress.add(cls)
        try:
            return self._linearise(cls, (), {})
        finally:
            self._in_progress.discard(cls)

    def _linearise(self, cls: Symbol, below: tuple[Symbol, ...], done: dict[Symbol, list[Ancestor]]) -> list[Ancestor]:
        """The C3 order, starting with `cls`. `below` holds the subclasses on the way here.

        It doesn't reuse `mro` for the bases: where a cycle is cut would then depend on which class came first.
        """
        if cls in done:
            return done[cls]
        below = (*below, cls)
        bases = self._revision.memo.recall((cls, "bases"), self._bases, cls) if len(below) <= MAX_DEPTH else []
        orders: list[list[Ancestor]] = []
        for base in bases:
            if isinstance(base, str):
                orders.append([base])
            elif base not in below:
                orders.append(self._linearise(base, below, done))
        done[cls] = [cls, *_merge(orders)]
        return done[cls]

    def _bases(self, cls: Symbol) -> list[Ancestor]:
        if self._revision.kind(cls) != "class":
            return []
        bases = [
            self._resolve_base(cls, definition, base, MAX_DEPTH)
            for definition in self._revision.module(cls.path).find(cls.qualname)
            if isinstance(definition.heading, ClassDef)
            for base in definition.heading.bases
        ]
        return [base for base in dict.fromkeys(bases) if base != "builtins.object"]

    def _resolve_base(self, holder: Symbol, definition: Definition, base: Expr, hops: int) -> Ancestor:
        """The class that `base` names. It is written in `definition`, which binds `holder`: a class or an alias."""
        while isinstance(base, Subscript):  # Generic[T]
            base = base.value
        parts = dotted(base)
        if parts is None or not hops:
            return UNKNOWN
        symbol, external, rest = self._resolve_in(holder, definition, parts)
        if symbol is None or rest:
            return external or UNKNOWN
        if self._revision.kind(symbol) == "class":
            return symbol
        for alias in reversed(self._revision.module(symbol.path).find(symbol.qualname)):
            if value := right_hand_side(alias):
                return self._resolve_base(symbol, alias, value, hops - 1)
        return UNKNOWN

    def _resolve_in(self, holder: Symbol, definition: Definition, parts: Chain) -> Resolved:
        name = parts[0]
        sibling = holder.parent.child(name)
        if holder.parent.qualname and sibling != holder and self._revision.kind(sibling):
            return self.names.resolve_attributes(sibling, parts[1:])
        if name == holder.qualname:  # `class Order(Order)` extends the earlier binding.
            return self.names.resolve_before(holder.path, parts, definition)
        return self.names.resolve(holder.path, parts)


def _merge(orders: list[list[Ancestor]]) -> list[Ancestor]:
    """C3's merge. Where the orders conflict, which Python would refuse, the first one wins."""
    if len(orders) == 1:
        return orders[0]
    merged: list[Ancestor] = []
    while orders := [order for order in orders if order]:
        heads = [head for head, *_ in orders]
        in_tails = {ancestor for _, *tail in orders for ancestor in tail}
        chosen = next((head for head in heads if head not in in_tails), heads[0])
        merged.append(chosen)
        orders = [[ancestor for ancestor in order if ancestor != chosen] for order in orders]
    return merged
