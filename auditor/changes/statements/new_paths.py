"""New paths: branches, handlers and cases that hold something new. Reaching a function doesn't mean taking them."""

from collections.abc import Iterator

from auditor.changes.model import Condition, Path
from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.restatements import Restatements
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import BoolOp, Compare, ForClause, Handler, If, IfExp, Name, UnaryOp
from auditor.syntax.tree import Constant, Node, children


class NewPaths:
    """For one symbol."""

    def __init__(self, alignment: Alignment, restatements: Restatements) -> None:
        self._alignment = alignment
        self._restatements = restatements
        self._old = restatements.old

    def of(self, unit: Unit) -> tuple[Path, ...]:
        conditions = unit.position.conditions
        paths = [conditions] if self._is_new_in_a_branch(unit) else []
        if isinstance(unit.form, Handler) and self._is_new(unit):
            paths.append((*conditions, Condition(unit.node)))
        paths += [(*conditions, choice) for choice in self._new_choices(unit.node, unit.form, is_test=False)]
        return tuple(paths)

    def _is_new_in_a_branch(self, unit: Unit) -> bool:
        branches = unit.position.branches
        is_kept = unit in self._alignment.origins and not self._alignment.is_edited(unit)
        if not branches or is_kept:
            return False
        if any(self._is_new(branch.header) for branch in branches):
            return True
        if unit in self._alignment.origins or unit in self._restatements:
            return False
        neighbours = self._alignment.beside(unit, self._alignment.removed)
        return not any(self._alignment.share_a_branch(unit, old) for old in neighbours)

    def _is_new(self, header: Unit) -> bool:
        return header not in self._alignment.origins and not self._restatements.repeats(header)

    def _new_choices(self, node: Node, form: Node, is_test: bool) -> Iterator[Condition]:
        """The new ways through an expression. `node` is `form` as it is written."""
        if isinstance(node, IfExp) and isinstance(form, IfExp):
            yield from self._new_arms(node, form)
        elif isinstance(node, BoolOp) and isinstance(form, BoolOp):
            yield from self._new_operands(node, form, is_test)
        elif isinstance(node, ForClause) and isinstance(form, ForClause):
            yield from self._new_filters(node, form)
        elif type(node) is not type(form):
            return
        is_test = isinstance(node, If) or (is_test and isinstance(node, (BoolOp, UnaryOp)))
        for written, formed in zip(children(node), children(form), strict=False):
            yield from self._new_choices(written, formed, is_test)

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
            if self._old.holds(ForClause(form.target, form.iterable, form.conditions[:count])):
                for written, formed in zip(node.conditions[count:], form.conditions[count:], strict=True):
                    if not self._restatements.was_decided(formed):
                        yield Condition(written, holds=False)

    def _is_old_computation(self, form: Node) -> bool:
        return not isinstance(form, (Name, Constant)) and self._old.holds(form)
