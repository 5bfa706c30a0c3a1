"""What a new symbol or attribute needs, where that isn't plain from its own statements."""

from collections.abc import Mapping
from functools import cached_property

from auditor.changes.statements.forms import Side
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.changes.statements.units import Unit
from auditor.project.symbol import Symbol, is_dunder
from auditor.syntax.module import Scope
from auditor.syntax.nodes import Assign, Attribute, ClassDef, Name
from auditor.syntax.queries import walk
from auditor.syntax.words import words_in

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__attrs_post_init__", "__init_subclass__")


class Additions:
    def __init__(self, base: Side, head: Side, edits: Mapping[Symbol, SymbolEdit]) -> None:
        self._base, self._head = base, head
        self._edits = edits

    def is_dormant(self, symbol: Symbol) -> bool:
        """Whether it is new, no changed code mentions it, and only a registry or an old class leads to it.

        Old tests passed without it, so their reading its registry or using its class says nothing.
        """
        if not self._is_new_member(symbol):
            return self._may_register_itself(symbol.parent if symbol.parent.qualname else symbol)
        if symbol.name in _CONSTRUCTORS:
            return False
        if is_dunder(symbol.name) and self._head.project.kind(symbol) != "function":
            return False
        cls = self._edits.get(symbol.parent)
        may_have_been_inherited = cls and cls.alignment.left
        return not may_have_been_inherited and not self._is_mentioned(symbol)

    def overrides_only_values(self, symbol: Symbol) -> bool:
        """Whether an old class gains a member that is the one it inherited, with other values."""
        inherited = self._base.project.member(symbol.parent, symbol.name) if self._is_new_member(symbol) else None
        if inherited is None or self._is_mentioned(symbol):
            return False
        return SymbolEdit(self._base, self._head, inherited, symbol).values_only

    def sets_unread_attribute(self, method: Symbol, unit: Unit) -> bool:
        """Whether a statement in an old class gives `self` a new attribute, which the patch does nothing else with."""
        match unit.node:
            case Assign(targets=(Attribute(value=Name(id="self"), name=name) as target,)):
                base, head = self._base.project, self._head.project
                if base.kind(method.parent) != "class" or head.external_bases(method.parent) or base.spelling([name]):
                    return False
                return not any(_reads(head.module(path), target) for path in head.spelling([name], "production"))
        return False

    def _may_register_itself(self, symbol: Symbol) -> bool:
        """For a new function or class that nothing mentions. It can do so through a decorator or a base class."""
        edit = self._edits.get(symbol)
        if edit is None or edit.old.headers or self._is_mentioned(symbol):
            return False
        return any(unit.kind == "decorator" or isinstance(unit.form, ClassDef) for unit in edit.new.units)

    def _is_new_member(self, symbol: Symbol) -> bool:
        return not self._edits[symbol].old.headers and self._base.project.kind(symbol.parent) == "class"

    def _is_mentioned(self, symbol: Symbol) -> bool:
        return any(symbol.name in words for other, words in self._changed_words.items() if other != symbol)

    @cached_property
    def _changed_words(self) -> dict[Symbol, frozenset[str]]:
        return {
            symbol: words_in(tuple(unit.node for unit in (*edit.alignment.arrived, *edit.alignment.left)))
            for symbol, edit in self._edits.items()
        }


def _reads(module: Scope, attribute: Attribute) -> bool:
    """Whether a module does anything with an attribute's name, other than assign to it in a method."""
    for definition in module.definitions_spelling([attribute.name]):
        if definition.members is None and attribute.name in words_in(definition.node):
            stores = [part for part in walk(definition.body) if isinstance(part, Assign) and attribute in part.targets]
            others = tuple(each for each in definition.body if each not in stores)
            if not stores or attribute.name in words_in((*others, *(each.value for each in stores))):
                return True
    return any(attribute.name in words_in(statement) for statement, _ in module.other_statements())
