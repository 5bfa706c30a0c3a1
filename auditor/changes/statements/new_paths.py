"""New paths: branches, handlers and cases that hold something new. Reaching a function doesn't mean taking them."""

from collections.abc import Iterator
from functools import cached_property

from auditor.changes.model import Condition, Path, suppressed
from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.forms import GlobalName
from auditor.changes.statements.messages import without_wording
from auditor.changes.statements.platforms import fails_under_test
from auditor.changes.statements.restatements import Restatements
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import (
    Assert,
    Assign,
    BoolOp,
    Compare,
    DictDisplay,
    For,
    ForClause,
    Handler,
    If,
    IfExp,
    Match,
    Name,
    Raise,
    Return,
    UnaryOp,
    With,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import Constant, Node, Str, children

_AS_SCRIPT = Condition(Compare("==", Name("__name__"), Str("__main__")))  # Importing its module doesn't run it.


class NewPaths:
    """For one symbol. `left` is all the code that the patch removes, from anywhere.

    A symbol `is_dormant` if it is new, and nothing in the patch makes use of it.
    """

    def __init__(self, edit: SymbolEdit, restatements: Restatements, left: CodePool, is_dormant: bool) -> None:
        self._edit = edit
        self._alignment = edit.alignment
        self._restatements = restatements
        self._old = restatements.old
        self._left = left
        self._is_dormant = is_dormant

    def of(self, unit: Unit) -> tuple[Path, ...]:
        conditions = unit.position.conditions
        if unit in self._edit.new.unused and unit not in self._restatements:
            return ((Condition(None),),)
        is_dormant = (self._is_dormant or any(map(fails_under_test, conditions))) and unit not in self._restatements
        paths = [conditions] if is_dormant or _AS_SCRIPT in conditions or self._is_on_new_path(unit) else []
        choices = [*self._new_ways_out(unit), *self._new_choices(unit, unit.node, unit.form, is_test=False)]
        return (*paths, *((*conditions, choice) for choice in choices))

    def _new_ways_out(self, unit: Unit) -> Iterator[Condition]:
        """The ways on from a statement that no other statement need stand for."""
        match unit.node:
            case Handler() if self._is_new(unit):
                yield Condition(unit.node)
            case If(test=test) if self._is_new(unit):
                yield from self._ways_round_a_guard(unit, test)
            case With() as block if unit not in self._alignment.origins:
                if not any(isinstance(old.form, Handler) for old in self._alignment.left):
                    yield from map(Condition, suppressed(block))
            case Assign() if self._is_under_new_condition(unit):
                yield Condition(None)
            case Assign(value=DictDisplay() as table) if unit in self._alignment.origins:
                yield from self._new_entries(unit, table)

    def _is_under_new_condition(self, unit: Unit) -> bool:
        """For a variable of a module or class. Dry runs don't follow the code around its assignments."""
        conditions = self._edit.new.conditional.get(unit)
        is_new = conditions is not None and conditions not in self._edit.old.conditional.values()
        return is_new and unit not in self._alignment.origins and unit not in self._restatements

    def _ways_round_a_guard(self, header: Unit, test: Node) -> list[Condition]:
        """Old checks that are put under a new condition, by themselves, are skipped when that goes the other way."""
        inside = [unit for unit in self._alignment.new if any(each.header is header for each in unit.position.branches)]
        if not all(unit in self._alignment.origins and isinstance(unit.form, (If, Raise, Assert)) for unit in inside):
            return []
        arms = {each.holds for unit in inside for each in unit.position.conditions if each.test == test}
        return [Condition(test, not holds) for holds in sorted(arms)]

    def _new_entries(self, unit: Unit, table: DictDisplay) -> Iterator[Condition]:
        """A key that is added to a module's or class's table is a new case, which no old test can have looked up."""
        match self._alignment.origins[unit].form, unit.form:
            case Assign(value=DictDisplay(pairs=old)), Assign(targets=(GlobalName(),), value=DictDisplay(pairs=new)):
                for written, pair in zip(table.pairs, new, strict=True):
                    if pair.key and set(old) < set(new) and not self._left.holds(pair.key):
                        yield Condition(written)

    def _is_on_new_path(self, unit: Unit) -> bool:
        return self._is_new_in_a_branch(unit) or self._is_new_after_old_ending(unit)

    def _is_new_after_old_ending(self, unit: Unit) -> bool:
        """When an old `return` is put under a new condition, what follows it is the new branch."""
        if unit in self._alignment.origins or not self._old_endings:
            return False
        return not self._old_endings.isdisjoint(unit.position.conditions) and unit not in self._restatements

    @cached_property
    def _old_endings(self) -> set[Condition]:
        """The ways past each new `if` that holds an old `return`."""
        found = set()
        for unit, origin in self._alignment.origins.items():
            header = unit.position.header
            if header and isinstance(header.node, If) and isinstance(unit.form, Return) and unit.form == origin.form:
                arms = (each for each in unit.position.conditions if each.test == header.node.test)
                found |= {Condition(arm.test, not arm.holds) for arm in arms if self._is_new(header)}
        return found

    def _is_new_in_a_branch(self, unit: Unit) -> bool:
        branches = unit.position.branches
        is_kept = unit in self._alignment.origins and not self._alignment.is_edited(unit)
        if not branches or is_kept:
            return False
        if any(self._is_new(branch.header) for branch in branches):
            return True
        if unit in self._alignment.origins or unit in self._restatements:
            return False
        if isinstance(unit.form, (Raise, Return)) and unit.position.header not in self._alignment.origins:
            return True  # Its condition may be made of old parts, but it never ended the function before.
        neighbours = self._alignment.beside(unit, self._alignment.removed)
        return not any(self._alignment.share_a_branch(unit, old) for old in neighbours)

    def _is_new(self, header: Unit) -> bool:
        return header not in self._alignment.origins and not self._restatements.repeats(header)

    def _new_choices(self, unit: Unit, node: Node, form: Node, is_test: bool) -> Iterator[Condition]:
        """The new ways through an expression. `node` is `form` as it is written."""
        if isinstance(node, IfExp) and isinstance(form, IfExp):
            yield from self._new_arms(node, form)
        elif isinstance(node, BoolOp) and isinstance(form, BoolOp):
            if self._gains_operands(unit):
                yield from self._new_operands(node, form, is_test)
        elif isinstance(node, ForClause) and isinstance(form, ForClause):
            yield from self._new_filters(node, form)
        elif type(node) is not type(form):
            return
        is_test = isinstance(node, If) or (is_test and isinstance(node, (BoolOp, UnaryOp)))
        for written, formed in zip(children(without_wording(node)), children(form), strict=False):
            yield from self._new_choices(unit, written, formed, is_test)

    def _gains_operands(self, unit: Unit) -> bool:
        """An operand that takes the place of another is an edit on the old path."""
        origin = self._alignment.origins.get(unit)
        return origin is None or _count_choices(unit.form) > _count_choices(origin.form)

    def _new_arms(self, node: IfExp, form: IfExp) -> Iterator[Condition]:
        if self._restatements.was_decided(form.test):
            return
        for arm, other, holds in ((form.then, form.otherwise, True), (form.otherwise, form.then, False)):
            is_old_value = isinstance(arm, Name) or self._old.holds(arm)
            bypasses_old_code = isinstance(arm, (Name, Constant)) and self._is_old_computation(other)
            if bypasses_old_code or not is_old_value:
                yield Condition(node.test, holds)

    def _new_operands(self, node: BoolOp, form: BoolOp, is_test: bool) -> Iterator[Condition]:
        """An operand that is added to an old condition matters only where it decides the answer."""
        are_old = [self._restatements.was_decided(each) or self._is_old_computation(each) for each in form.values]
        if not any(are_old) or self._alignment.removed:
            return
        for written, formed, is_old in zip(node.values, form.values, are_old, strict=True):
            if not is_old and (is_test or isinstance(formed, (Compare, UnaryOp))):
                yield Condition(written, holds=node.op == "or")
        if (
            not is_test
            and node.op == "or"
            and are_old == [True, False]
            and not isinstance(node.values[-1], (Compare, UnaryOp))
        ):
            yield Condition(node.values[0], holds=False)  # a new fallback

    def _new_filters(self, node: ForClause, form: ForClause) -> Iterator[Condition]:
        """A filter that is added to an old comprehension matters only where it drops an item."""
        for count in range(len(form.conditions)):
            kept = ForClause(form.target, form.iterable, form.conditions[:count])
            if self._old.holds(kept) or (not count and self._replaces_plain_loop(form)):
                for written, formed in zip(node.conditions[count:], form.conditions[count:], strict=True):
                    if not self._restatements.was_decided(formed):
                        yield Condition(written, holds=False)

    def _replaces_plain_loop(self, clause: ForClause) -> bool:
        """Whether it takes the place of a loop that made no choices."""
        left = tuple(unit.form for unit in self._alignment.left)
        if any(isinstance(part, (If, IfExp, Handler, Match)) for part in walk(left)):
            return False
        return any(isinstance(form, For) and form.iterable == clause.iterable for form in left)

    def _is_old_computation(self, form: Node) -> bool:
        return not isinstance(form, (Name, Constant)) and self._old.holds(form)


def _count_choices(form: Node) -> int:
    return sum(len(part.values) - 1 for part in walk(form) if isinstance(part, BoolOp))
