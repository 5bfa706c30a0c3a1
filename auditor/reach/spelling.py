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


_SITES: WeakKeyDictionary[Module, dict[str, list[Site]]] = WeakKeyDictionary()
_WORD = re.compile(r"\w+")


def sites_spelling(module: Module, name: str) -> Sequence[Site]:
    if module not in _SITES:
        by_word = _SITES[module] = {}
        for site in _sites_in(module):
            for word in set(_WORD.findall(" ".join(words_in(_own_code(site.statement))))):
                by_word.setdefault(word, []).append(site)
    return _SITES[module].get(name, ())


def _sites_in(scope: Scope) -> Iterator[Site]:
    for definition in scope.ordered:
        if definition.name != "__all__":
            yield Site(definition.qualname, definition.node, definition.conditions)
        if definition.members is not None:
            yield from _sites_in(definition.members)
    for statement, conditions in scope.statements():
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
