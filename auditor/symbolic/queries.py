"""Small questions about terms."""

import re
from collections.abc import Container, Iterator

from msgspec.structs import astuple

from auditor.models.resources import CLEANUPS
from auditor.symbolic.terms import (
    PRINT,
    AttributeTerm,
    AwaitTerm,
    CallTerm,
    DictTerm,
    DisplayTerm,
    External,
    KeywordTerm,
    Large,
    PluginFixture,
    Ref,
    StarredTerm,
    SubscriptTerm,
    Term,
)
from auditor.syntax.tree import SCALARS, Node, Str, Tree

_CLEANUP = re.compile(CLEANUPS, re.I)


def library_call(term: Node) -> str:
    """The dotted name of the library function that a term calls, or ""."""
    if type(term) is CallTerm and type(term.function) is External:
        return term.function.name
    return ""


def last_name(term: Node) -> str:
    """The final word of a function, attribute or fixture, or ""."""
    if type(term) is Ref:
        return term.qualname.rpartition(".")[-1]
    if type(term) is AttributeTerm or type(term) is External or type(term) is PluginFixture:
        return term.name.rpartition(".")[-1]
    return ""


def callee_name(term: Node) -> str:
    """The final word of what a term calls, awaited or not, or ""."""
    if type(term) is AwaitTerm:
        term = term.value
    return last_name(term.function) if type(term) is CallTerm else ""


def argument(term: CallTerm, name: str, position: int | None = None) -> Term | None:
    """A call's argument, given by name or at `position`."""
    for given in term.keywords:
        if given.name == name:
            return given.value
    if position is not None and position < len(term.args):
        return term.args[position]
    return None


def is_cleanup(term: Term) -> bool:
    """Whether a step releases a resource or prints. Few checks depend on either."""
    if type(term) is CallTerm and term.function == PRINT:
        return True
    return _CLEANUP.fullmatch(callee_name(term)) is not None


def root(term: Term) -> Term:
    """`a` for `a.b[c].d`."""
    while True:
        if type(term) is AttributeTerm or type(term) is SubscriptTerm or type(term) is AwaitTerm:
            term = term.value
        elif type(term) is Large:
            term = term.digest.term
        else:
            return term


def items(term: Node) -> tuple[Term, ...] | None:
    """What iterating over a container yields, if it is written out in full."""
    if isinstance(term, DisplayTerm):
        return None if StarredTerm in map(type, term.items) else term.items
    if type(term) is DictTerm:
        keys = tuple([pair.key for pair in term.pairs if pair.key is not None])
        return keys if len(keys) == len(term.pairs) else None
    return None


def subterms(tree: Tree, closed: Container[int] = (), open_large: bool = True) -> Iterator[Node]:
    """Every node in a tree, but not the insides of those whose ids are `closed`. A shared part comes once.

    To leave out a term itself, pass its `fields`.
    """
    seen: set[int] = set()
    stack = [tree]
    while stack:
        item = stack.pop()
        if isinstance(item, tuple):
            parts = item
        elif open_large and type(item) is Large:
            parts = (item.digest.term,)
        else:
            yield item
            if id(item) in closed:
                continue
            parts = astuple(item)
        for part in parts:
            if type(part) not in SCALARS and id(part) not in seen and isinstance(part, (Node, tuple)):
                seen.add(id(part))
                stack.append(part)


def words(tree: Tree) -> set[str]:
    """The names and strings in some terms."""
    found = set()
    for node in subterms(tree):
        if type(node) is Str:
            found.add(node.value)
        elif type(node) is KeywordTerm and node.name is not None:
            found.add(node.name)
        elif name := last_name(node):
            found.add(name)
    return found
