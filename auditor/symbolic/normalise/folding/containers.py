"""Build lists, tuples, sets and dicts in their normal form."""

from collections.abc import Iterable, Sequence

from auditor.symbolic.queries import library_call
from auditor.symbolic.terms import (
    ComprehensionTerm,
    DictTerm,
    ListTerm,
    PairTerm,
    SetTerm,
    StarredTerm,
    Term,
    TupleTerm,
)
from auditor.syntax.tree import Float, Imaginary, sort_key

MAX_ITEMS = 2000  # in a container that folding builds


def container(kind: str, members: Sequence[Term]) -> Term:
    """A "list", "tuple", "set" or "dict". The members of a dict are pairs."""
    if kind == "list":
        return list_of(members)
    if kind == "tuple":
        return TupleTerm(tuple(members))
    if kind == "set":
        return set_of(members)
    if kind == "dict":
        return dict_of([member for member in members if type(member) is PairTerm])
    raise ValueError(f"not a kind of container: {kind}")


def list_of(members: Sequence[Term]) -> Term:
    """A list. `[*x]` is `x` itself, if that is a new list already."""
    if len(members) == 1:
        (only,) = members
        if type(only) is StarredTerm and (is_list_comprehension(only.value) or library_call(only.value) == "list"):
            return only.value
    return ListTerm(tuple(members))


def set_of(members: Iterable[Term]) -> SetTerm:
    """A set, in a fixed order and without repeats."""
    distinct: dict[Term, Term] = {}
    for member in members:
        if type(member) is Imaginary and not member.value.imag:  # Python holds only one of `0j` and `0.0`.
            distinct.setdefault(Float(member.value.real), member)
        else:
            distinct.setdefault(member, member)
    return SetTerm(tuple(sorted(distinct.values(), key=sort_key)))


def dict_of(pairs: Iterable[PairTerm]) -> DictTerm:
    """A dict, in which a repeated key has its first position and its last value. Every `**mapping` is kept."""
    by_key = {pair.key or position: pair for position, pair in enumerate(pairs)}
    return DictTerm(tuple(by_key.values()))


def spread(term: Term) -> tuple[Term, ...]:
    """The items that `*term` puts in a container."""
    if type(term) is ListTerm or type(term) is TupleTerm:
        return term.items
    return (StarredTerm(term),)


def is_list_comprehension(term: Term) -> bool:
    return type(term) is ComprehensionTerm and term.kind == "list"
