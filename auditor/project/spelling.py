"""The definitions and statements in a module that spell a name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from auditor.project.bindings import header, only_binds
from auditor.syntax.module import Conditions, Module, Scope
from auditor.syntax.nodes import ClassDef, FunctionDef, Import, ImportFrom, Statement
from auditor.syntax.tree import Tree
from auditor.syntax.words import words_in


class Site(NamedTuple):
    qualname: str  # of the definition that it is or that holds it; "" for a module's own statement
    statement: Statement
    conditions: Conditions


_WORD = re.compile(r"\w+")


class _Sites:
    """What is known of one module."""

    def __init__(self) -> None:
        self.answers: dict[str, list[Site]] = {}
        self._words: dict[int, frozenset[str]] = {}  # by the id of a statement

    def spells(self, statement: Statement, name: str) -> bool:
        if id(statement) not in self._words:
            self._words[id(statement)] = frozenset(_WORD.findall(" ".join(words_in(_own_code(statement)))))
        return name in self._words[id(statement)]


_SITES: WeakKeyDictionary[Module, _Sites] = WeakKeyDictionary()


def sites_spelling(module: Module, name: str) -> Sequence[Site]:
    sites = _SITES.get(module) or _SITES.setdefault(module, _Sites())
    if name not in sites.answers:
        sites.answers[name] = [site for site in _candidates(module, name) if sites.spells(site.statement, name)]
    return sites.answers[name]


def code_spells(module: Module, name: str) -> bool:
    """Whether more than comments and docstrings spell each word of a name such as `fee` or `rates.json`."""
    return all(sites_spelling(module, word) for word in _WORD.findall(name))


def _candidates(module: Module, name: str) -> Iterator[Site]:
    yield from _statements_in(module)
    for definition in module.definitions_spelling([name]):
        if definition.name != "__all__":
            yield Site(definition.qualname, definition.heading, definition.conditions)
        if definition.kind == "class" and definition.members:
            yield from _statements_in(definition.members)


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
