"""A quick, generous search for the test code that names something, without opening function bodies."""

import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple
from weakref import WeakKeyDictionary

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.alterations import altered_names, later_alterations, registrations
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import keyword, pack


class Entry(NamedTuple):
    """A binding, or a statement that alters one."""

    names: frozenset[str]  # by which other code comes to use it
    facts: bytes
    is_test: bool = False


_THE_MODULE = frozenset({"<module>"})
_MANY = 60  # needles, beyond which it is quicker to list the strings in the facts
_STRING_HEADER = re.compile(rb"u.\0\0\0", re.DOTALL)  # how `pack` starts a short string
_LITERAL_HEADER = re.compile(re.escape(pack(("str", ""))[:-4]) + rb"(.)\0\0\0", re.DOTALL)
_ENTRIES: WeakKeyDictionary[Scope, list[Entry]] = WeakKeyDictionary()


def packed(definition: Definition) -> bytes:
    if definition.kind == "import":  # its module's name is no use of a name in the test code
        _, bound, module, name = definition.node
        return pack((bound, f"from {module}", name if definition.node[0] == "from" else None, definition.conditions))
    members = [each.facts for each in entries(definition.members)] if definition.members else ()
    return pack((definition.meaning, definition.conditions, members))


def needles(names: Iterable[str]) -> set[bytes]:
    """What to look for in packed facts to find these exact names or strings."""
    return set(map(pack, names))


def holds_any(facts: bytes, wanted: Set[bytes]) -> bool:
    if len(wanted) < _MANY:
        return any(map(facts.__contains__, wanted))
    return not wanted.isdisjoint([facts[at.start() : at.end() + at[0][1]] for at in _STRING_HEADER.finditer(facts)])


def strings_in(facts: bytes) -> Iterator[str]:
    """The short string literals."""
    for at in _LITERAL_HEADER.finditer(facts):
        yield facts[at.end() : at.end() + at[1][0]].decode(errors="replace")


def spread(scopes: Iterable[Scope], wanted: Set[bytes]) -> set[bytes]:
    """`wanted`, and the name of each helper, fixture or constant here that mentions any of it, directly or not."""
    found, fresh = set(wanted), set(wanted)
    waiting = [entry for scope in scopes for entry in entries(scope) if not entry.is_test] if wanted else []
    while fresh:
        hits = [holds_any(entry.facts, fresh) for entry in waiting]
        fresh = needles(name for entry, hit in zip(waiting, hits, strict=True) if hit for name in entry.names) - found
        waiting = [entry for entry, hit in zip(waiting, hits, strict=True) if not hit]
        found |= fresh
    return found


def entries(scope: Scope) -> list[Entry]:
    if scope not in _ENTRIES:
        found = [Entry(_known_as(each), packed(each), _looks_like_test(each)) for each in scope.ordered]
        modules = {each.name for each in scope.ordered if each.node[0] == "import"}  # not altered by a call on them
        for statement, conditions in scope.statements():
            if statement[0] != "def" and (names := frozenset(altered_names(statement))):
                found.append(Entry(names - modules or _THE_MODULE, pack((statement, conditions))))
        found += [Entry(frozenset([name]), pack(nodes)) for name, nodes in later_alterations(scope).items()]
        for name, positions in registrations(scope).items():
            found.append(Entry(frozenset([name]), pack([scope.body[at] for at in positions])))
        _ENTRIES[scope] = found
    return _ENTRIES[scope]


def edited_names(old: Iterable[Scope], new: Iterable[Scope]) -> set[str]:
    """The names whose meaning may differ between two versions of some scopes."""
    return {name for entry, _ in _ranked(old) ^ _ranked(new) for name in entry.names}


def class_scopes(project: Project, classes: Iterable[Symbol]) -> list[Scope]:
    """The bodies of some classes and of their ancestors."""
    ancestors = (each for cls in classes for each in project.mro(cls) if not isinstance(each, str))
    return [found.members for each in ancestors for found in project.definitions(each) if found.members]


def _ranked(scopes: Iterable[Scope]) -> set[tuple[Entry, int]]:
    """Each entry with its rank among those of the same names, since the last binding wins."""
    seen: dict[frozenset[str], list[Entry]] = {}
    ranked = set()
    for entry in (entry for scope in scopes for entry in entries(scope)):
        earlier = seen.setdefault(entry.names, [])
        if entry not in earlier[-1:]:
            earlier.append(entry)
            ranked.add((entry, len(earlier)))
    return ranked


def _known_as(definition: Definition) -> frozenset[str]:
    given = [keyword(each, "name") for each in definition.decorators if each[0] == "call"]
    return frozenset([definition.name, *(each[1] for each in given if each and each[0] == "str")])


def _looks_like_test(definition: Definition) -> bool:
    is_named = definition.kind == "function" and definition.name.startswith("test")
    return is_named and not (definition.decorators and b"fixture" in pack(definition.decorators))
