"""Building containers, and turning values that are known in full into terms or Python's own objects."""

from itertools import islice

from auditor.inference.values import IMMUTABLE_CLASSES, MAX_PARTS, Immutable, Items, Key, Table, Value, forget, parts_of
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import DictTerm, ListTerm, PairTerm, SetTerm, Term, TupleTerm
from auditor.syntax.queries import walk
from auditor.syntax.tree import AnyConstant, Bytes, Str

MAX_TEXT = 10_000  # characters


def as_terms(values: list[Value]) -> list[Term] | None:
    """None unless each is a literal through and through."""
    terms = [term for term in map(as_term, values) if term]
    return terms if len(terms) == len(values) else None


def as_term(value: Value) -> Term | None:
    if isinstance(value, AnyConstant):
        return value
    if parts_of(value) is None:
        return None
    if isinstance(value, Items):
        members = as_terms(value.members or [])
        return None if members is None else folding.container(value.kind, members)
    if isinstance(value, Table):
        entries = value.entries or {}
        keys, values = as_terms(list(entries)), as_terms(list(entries.values()))
        return None if keys is None or values is None else DictTerm(tuple(map(PairTerm, keys, values)))
    return None


def from_term(term: Term | None) -> Value | None:
    """None if folding left any part of it undone, or it is too large to keep."""
    if isinstance(term, (Str, Bytes)) and len(term.value) > MAX_TEXT:
        return None
    if isinstance(term, AnyConstant):
        return term
    if term is None or any(islice(walk(term), MAX_PARTS, None)):
        return None
    if isinstance(term, DictTerm):
        return _table(term)
    if not isinstance(term, (ListTerm, TupleTerm, SetTerm)):
        return None
    members = [member for member in map(from_term, term.items) if member]
    if len(members) < len(term.items):
        return None
    if isinstance(term, ListTerm):
        return Items("list", members)
    return Items("tuple" if isinstance(term, TupleTerm) else "set", members)


def to_python(value: Value) -> object:
    """Raises ValueError or TypeError unless the value is known in full."""
    return value.value if isinstance(value, Immutable) else folding.to_value(as_term(value))


def from_python(value: object) -> Value | None:
    if isinstance(value, IMMUTABLE_CLASSES):
        return Immutable(value) if len(str(value)) <= MAX_TEXT else None
    try:
        return from_term(folding.from_value(value))
    except ValueError:
        return None


def as_set(members: list[Value] | None) -> Items:
    if members is not None and all(isinstance(each, Key) for each in members):
        return Items("set", list(dict.fromkeys(members)))
    forget(Items("list", members))
    return Items("set", None)


def table_of(pairs: list[tuple[Value | None, Value]]) -> Table:
    """A pair with no key is `**value`."""
    entries: dict[Key, Value] = {}
    for key, value in pairs:
        if isinstance(key, Key):
            entries[key] = value
        elif key is None and isinstance(value, Table) and value.entries is not None:
            entries |= value.entries
        else:
            forget(Items("list", [value for _, value in pairs]))
            return Table(None)
    return Table(entries)


def _table(term: DictTerm) -> Table | None:
    entries: dict[Key, Value] = {}
    for pair in term.pairs:
        if not isinstance(pair.key, AnyConstant) or not (value := from_term(pair.value)):
            return None
        entries[pair.key] = value
    return Table(entries)
