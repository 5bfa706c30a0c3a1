"""Statements that say again what the code that they replace said. They put no new behaviour on their path."""

from collections.abc import Set
from functools import cached_property

from msgspec.structs import replace

from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.equivalence import inlined, outline, plainly, with_values
from auditor.changes.statements.forms import GlobalName
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.changes.statements.units import BARE_RETURNS, Unit
from auditor.models.containers import GROWING
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    BoolOp,
    Break,
    Call,
    Compare,
    Comprehension,
    Continue,
    DictDisplay,
    Display,
    ExprStatement,
    For,
    ForClause,
    If,
    IfExp,
    Match,
    MatchCase,
    Name,
    Pair,
    Pattern,
    Return,
    Subscript,
    UnaryOp,
    Yield,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE, Constant, Node, children


class Restatements:
    """For one symbol. `replaced` is the code that the patch removes from it, or from anywhere that it may come from.

    `helpers` names the new functions that its code may have moved to, and `moved` is what they hold.
    """

    def __init__(self, edit: SymbolEdit, replaced: CodePool, helpers: Set[str], moved: CodePool) -> None:
        self.old = CodePool(edit.alignment.old)
        self.replaced = replaced
        self._edit = edit
        self._alignment = edit.alignment
        self._helpers = helpers
        self._moved = moved

    def __contains__(self, unit: Unit) -> bool:
        origin = self._alignment.origins.get(unit)
        if origin is None and self.replaced.is_empty:
            return self._stands_for_else(unit)
        if origin is None:
            return self.repeats(unit) or self._is_split_off(unit) or self._is_rebuilt(self._at_head(unit.form))
        if self._alignment.is_displaced(unit):
            return self._is_default_made_else(unit) or self._is_returned_early(unit, origin)
        before, after = self._on_base(origin.form), self._at_head(unit.form)
        if before == after or self._is_moved_to_helper(origin.form, unit.form):
            return True
        if isinstance(before, (Assign, Return)) and isinstance(before.value, IfExp) and unit.position.branches:
            return any(after == replace(before, value=arm) for arm in (before.value.then, before.value.otherwise))
        is_condensed = any(isinstance(part, (Comprehension, IfExp)) for part in children(after))
        return is_condensed and bool(self._alignment.removed) and self._is_rebuilt(after)

    def repeats(self, unit: Unit) -> bool:
        """Whether a statement, or the value that it gives, is part of the code that it replaces."""
        if self.replaced.holds(unit.form) or isinstance(unit.form, (Break, Continue, Match)):
            return True
        match unit.form:
            case If(test=test):
                return self.was_decided(test) or self._spells_out(unit, test)
            case MatchCase(pattern=pattern, guard=guard):
                patterns = [part for part in walk(pattern) if isinstance(part, Pattern)]
                named = [part for each in patterns for part in each.parts if isinstance(part, (Constant, GlobalName))]
                return all(map(self.replaced.holds, named)) and (guard is None or self.was_decided(guard))
            case For(iterable=iterable):
                return self.replaced.holds(iterable)
            case Return(value=None):
                return True
            case Return(value=value) | Assign(value=value, targets=(Name() | Subscript(value=Name()) | GlobalName(),)):
                return value is not None and (value == NONE or self._was_there(value))
            case AugAssign(target=Name(), value=value):
                return not isinstance(value, Constant) and self._was_there(value)
            case ExprStatement(value=Call(function=Attribute(value=Name(), name=method), args=(item,))) if (
                method in GROWING
            ):
                return self._was_there(item)
            case ExprStatement(value=Yield(value=Node() as item)):
                return self._was_there(item)
            case ExprStatement(value=value):
                return self._was_there(value)
        return False

    def was_decided(self, test: Node) -> bool:
        spellings = {test, inlined(test, self._edit.new_values), with_values(self._edit.new.side, test)}
        return any(pool.decides(each) for pool in (self.replaced, self.old) for each in spellings)

    def _stands_for_else(self, unit: Unit) -> bool:
        """Whether it is a bare jump that leaves every old statement running just when it did."""
        is_bare = unit.form in (*BARE_RETURNS, Continue())
        return is_bare and not any(map(self._alignment.is_displaced, self._alignment.origins))

    def _is_default_made_else(self, unit: Unit) -> bool:
        """Whether an assignment has moved into one arm of an `if`, whose other arm overrode it."""
        header, form = unit.position.header, unit.form
        if header is None or not isinstance(form, Assign) or self._alignment.is_edited(unit):
            return False
        if self._alignment.origins[unit].position.facts != header.position.facts:
            return False
        others = (
            other.form for other in self._alignment.origins if other.position.header is header and other is not unit
        )
        return any(isinstance(other, Assign) and other.targets == form.targets for other in others)

    def _is_returned_early(self, unit: Unit, origin: Unit) -> bool:
        """Whether the `return` that some paths fell through to has become a guard clause, ahead of nothing they ran."""
        is_narrowed = origin.position.facts < unit.position.facts and not origin.position.branches
        is_same_return = isinstance(unit.form, Return) and unit.form == origin.form
        return is_same_return and is_narrowed and not self._alignment.has_overtaken(unit)

    def _is_split_off(self, unit: Unit) -> bool:
        """Whether it is a copy of an old statement, under one part of the condition that the old one had."""
        header = unit.position.header and unit.position.header.form
        return isinstance(header, If) and self.replaced.decides(header.test) and self.old.holds(unit.form)

    def _was_there(self, value: Node) -> bool:
        return self.replaced.holds(value) or self._calls_helper(value)

    def _spells_out(self, header: Unit, test: Node) -> bool:
        """Whether a condition only compares the values of a statement that it replaces, as for `setdefault`."""
        removed = CodePool(self._alignment.beside(header, self._alignment.removed))
        operands = [part for part in walk(test) if not isinstance(part, (BoolOp, Compare, UnaryOp))]
        return all(map(removed.holds, operands))

    def _calls_helper(self, value: Node) -> bool:
        """Whether it only hands old values to a new helper, whose statements are judged by themselves."""
        if isinstance(value, Attribute):  # a property
            return value.name in self._helpers
        if not isinstance(value, Call) or not isinstance(value.function, (GlobalName, Attribute)):
            return False
        arguments = (*value.args, *(each.value for each in value.keywords))
        return value.function.name in self._helpers and all(map(self.old.holds, arguments))

    def _is_moved_to_helper(self, before: Node, after: Node) -> bool:
        """Whether they differ only where an expression has become a call of a new helper that holds it."""
        if before == after or (self._calls_helper(after) and self._moved.holds(before)):
            return True
        old_parts, new_parts = children(before), children(after)
        if not self._helpers or not old_parts or outline(before) != outline(after):
            return False
        return all(map(self._is_moved_to_helper, old_parts, new_parts))

    def _is_rebuilt(self, form: Node) -> bool:
        """Whether it only arranges parts of the code that it replaces, as a comprehension or a table does."""
        if isinstance(form, Name) or self.replaced.holds(form) or form in self._plain_parts:
            return True
        is_frame = isinstance(form, (Assign, Return, Comprehension, IfExp, Display, DictDisplay, ForClause, Pair))
        parts = [form.value] if isinstance(form, Assign) else children(form)
        return is_frame and all(map(self._is_rebuilt, parts))

    @cached_property
    def _plain_parts(self) -> set[Node]:
        return set(walk(tuple(self._on_base(unit.form) for unit in self._alignment.left)))

    def _on_base(self, form: Node) -> Node:
        return plainly(with_values(self._edit.old.side, inlined(form, self._edit.old_values)))

    def _at_head(self, form: Node) -> Node:
        return plainly(with_values(self._edit.new.side, inlined(form, self._edit.new_values)))
