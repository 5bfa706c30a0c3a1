"""The definitions and statements in a module that spell a name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from sys import intern
from typing import NamedTuple
from weakref import WeakKeyDictionary

from auditor.project.bindings import header, only_binds
from auditor.syntax.module import Conditions, Definition, Module, Scope
from auditor.syntax.nodes import ClassDef, FunctionDef, Import, ImportFrom, Statement
from auditor.syntax.tree import Tree
from auditor.syntax.words import words_in


class Site(NamedTuple):
    qualname: str  # of the definition that it is or that holds it; "" for a module's own statement
    statement: Statement
    conditions: Conditions


_Position = tuple[int, ...]  # among a module's definitions, and then among a class's
_WORD = re.compile(r"\w+")


class _Sites:
    """One module's sites, by word. A definition is added once it may spell a name that is asked for."""

    def __init__(self, module: Module) -> None:
        self._by_word: dict[str, list[tuple[_Position, Site]]] = {}
        self._answers: dict[str, list[Site]] = {}
        self._waiting = self._enter((), module)

    def spelling(self, name: str) -> list[Site]:
        """In source order, whatever was asked before."""
        if name not in self._answers:
            waiting, self._waiting = self._waiting, []
            while waiting:
                position, definition = waiting.pop()
                if not definition.may_spell(name):
                    self._waiting.append((position, definition))
                    continue
                self._add(position, [Site(definition.qualname, definition.heading, definition.conditions)])
                if definition.kind == "class" and definition.members:
                    waiting += self._enter(position, definition.members)
            self._answers[name] = [site for _, site in sorted(self._by_word.get(name, ()), key=itemgetter(0))]
        return self._answers[name]

    def _enter(self, position: _Position, scope: Scope) -> list[tuple[_Position, Definition]]:
        """Add a scope's own statements, and give its definitions."""
        self._add(position, _statements_in(scope))
        return [((*position, index), definition) for index, definition in enumerate(scope.ordered)]

    def _add(self, position: _Position, sites: Iterable[Site]) -> None:
        for site in sites:
            entry = position, site  # one for all its words, to save memory
            for word in _words_of(site.statement):
                self._by_word.setdefault(word, []).append(entry)


_SITES: WeakKeyDictionary[Module, _Sites] = WeakKeyDictionary()


def sites_spelling(module: Module, name: str) -> Sequence[Site]:
    sites = _SITES.get(module)
    if sites is None:
        sites = _SITES[module] = _Sites(module)
    return sites.spelling(name)


def code_spells(module: Module, name: str) -> bool:
    """Whether more than comments and docstrings spell each word of a name such as `fee` or `rates.json`."""
    return all(_is_spelled_in(module, word) for word in _WORD.findall(name))


def _is_spelled_in(scope: Scope, word: str) -> bool:
    """It stops at the first site. Imports and other statements come first, since they are parsed already."""
    definitions = sorted(scope.ordered, key=lambda each: each.kind in ("function", "class"))
    if any(word in _words_of(site.statement) for site in _statements_in(scope)):
        return True
    for definition in definitions:
        if definition.may_spell(word):
            members = definition.members if definition.kind == "class" else None
            if word in _words_of(definition.heading) or (members and _is_spelled_in(members, word)):
                return True
    return False


@lru_cache(maxsize=20_000)  # Most of a file's statements are in its next version too.
def _words_of(statement: Statement) -> frozenset[str]:
    return frozenset(map(intern, _WORD.findall(" ".join(words_in(_own_code(statement))))))


def _statements_in(scope: Scope) -> Iterator[Site]:
    for statement, conditions in scope.other_statements():
        if not only_binds(statement):
            yield Site(scope.prefix.removesuffix("."), statement, conditions)


def _own_code(statement: Statement) -> Tree:
    match statement:
        case FunctionDef():
            annotations = statement.annotations if statement.decorators else ()
            return statement.parameters, statement.decorators, annotations, statement.body
        case ClassDef():
            return statement.bases, statement.keywords, statement.decorators
        case Import() | ImportFrom():
            return statement
    return statement if only_binds(statement) else header(statement)
