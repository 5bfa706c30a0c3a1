"""Values that are known in full become terms, so that constant folding can work on them."""

from auditor.inference.values import Items, Key, Table, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import DictTerm, ListTerm, PairTerm, SetTerm, Term, TupleTerm
from auditor.syntax.tree import AnyConstant

_MAX_DEPTH = 4  # A list may hold itself.


def as_terms(values: list[Value], depth: int = _MAX_DEPTH) -> list[Term] | None:
    """None unless each is a literal through and through."""
    terms = []
    for value in values:
        if (term := as_term(value, depth)) is None:
            return None
        terms.append(term)
    return terms


def as_term(value: Value, depth: int = _MAX_DEPTH) -> Term | None:
    if isinstance(value, AnyConstant):
        return value
    if depth and isinstance(value, Items) and value.members is not None:
        members = as_terms(value.members, depth - 1)
        return None if members is None else folding.container(value.kind, members)
    if depth and isinstance(value, Table) and value.entries is not None:
        keys, values = as_terms(list(value.entries)), as_terms(list(value.entries.values()), depth - 1)
        return None if keys is None or values is None else DictTerm(tuple(map(PairTerm, keys, values)))
    return None


def from_term(term: Term | None) -> Value | None:
    """None if folding left any part of it undone."""
    if isinstance(term, AnyConstant):
        return term
    if isinstance(term, (ListTerm, TupleTerm, SetTerm)):
        members = [member for member in map(from_term, term.items) if member]
        return container_like(term, members) if len(members) == len(term.items) else None
    if isinstance(term, DictTerm):
        entries: dict[Key, Value] = {}
        for pair in term.pairs:
            if not isinstance(pair.key, AnyConstant) or not (value := from_term(pair.value)):
                return None
            entries[pair.key] = value
        return Table(entries)
    return None


def container_like(term: ListTerm | TupleTerm | SetTerm, members: list[Value] | None) -> Items:
    if isinstance(term, ListTerm):
        return Items("list", members)
    return Items("tuple" if isinstance(term, TupleTerm) else "set", members)
