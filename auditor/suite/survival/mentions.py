"""A quick, generous search for the test code that names something, without opening function bodies."""

import re
from collections.abc import Iterable, Set
from weakref import WeakKeyDictionary

from auditor.graph.project import Project
from auditor.source.module import Definition, Module, Scope
from auditor.source.nodes import keyword, pack
from auditor.suite.checks.names import altered_names

Entry = tuple[frozenset[str], bytes]  # the names that a piece of code gives meaning to, and its packed facts

_MANY = 60  # needles, beyond which it is quicker to list the strings in the facts
_STRING_HEADER = re.compile(rb"u.\0\0\0", re.DOTALL)  # how `pack` starts a short string
_ENTRIES: WeakKeyDictionary[Module, list[Entry]] = WeakKeyDictionary()


def packed(definition: Definition) -> bytes:
    return pack((definition.meaning, definition.conditions))


def needles(names: Iterable[str]) -> set[bytes]:
    """What to look for in packed facts to find these exact names or strings."""
    return {pack(name) for name in names}


def holds_any(facts: bytes, wanted: Set[bytes]) -> bool:
    if len(wanted) < _MANY:
        return any(needle in facts for needle in wanted)
    starts = ((found.start(), len(found[0]) + found[0][1]) for found in _STRING_HEADER.finditer(facts))
    return any(facts[start : start + length] in wanted for start, length in starts)


def spread(project: Project, paths: Iterable[str], wanted: Set[bytes]) -> set[bytes]:
    """`wanted`, and the name of everything in these files that mentions any of it, directly or not."""
    found, fresh = set(wanted), set(wanted)
    waiting = [entry for path in paths for entry in entries(project.module(path))]
    while fresh:
        hits = [holds_any(facts, fresh) for _, facts in waiting]
        fresh = needles(name for (names, _), hit in zip(waiting, hits, strict=True) if hit for name in names) - found
        waiting = [entry for entry, hit in zip(waiting, hits, strict=True) if not hit]
        found |= fresh
    return found


def entries(module: Module) -> list[Entry]:
    if module not in _ENTRIES:
        found = [(frozenset(known_as(each)), packed(each)) for each in module.definitions()]
        _ENTRIES[module] = found + [(frozenset(names), pack(statement)) for statement, names in alterations(module)]
    return _ENTRIES[module]


def known_as(definition: Definition) -> list[str]:
    """The names by which other code comes to use a definition: its own, its classes', and a fixture's `name`."""
    given = [keyword(each, "name") for each in definition.decorators if each[0] == "call"]
    return [*definition.qualname.split("."), *(each[1] for each in given if each and each[0] == "str")]


def alterations(scope: Scope) -> list[tuple[tuple[object, ...], list[str]]]:
    """The statements that may alter a value in place, each with its conditions and the names it touches."""
    return [
        ((statement, conditions), names)
        for statement, conditions in scope.statements()
        if statement[0] != "def" and (names := altered_names(statement))
    ]
