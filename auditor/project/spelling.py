"""The definitions and statements in a module that spell a name."""

import re
from collections.abc import Iterable, Iterator, Sequence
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
            for word in set(_WORD.findall(" ".join(words_in(_own_code(site.statement))))):
                self._by_word.setdefault(intern(word), []).append(entry)


_SITES: WeakKeyDictionary[Module, _Sites] = WeakKeyDictionary()


def sites_spelling(module: Module, name: str) -> Sequence[Site]:
    sites = _SITES.get(module)
    if sites is None:
        sites = _SITES[module] = _Sites(module)
    return sites.spelling(name)


def code_spells(module: Module, name: str) -> bool:
    """Whether more than comments and docstrings spell each word of a name such as `fee` or `rates.json`."""
    return all(sites_spelling(module, word) for word in _WORD.findall(name))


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
