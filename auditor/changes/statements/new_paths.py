"""New paths: branches, handlers and cases that hold something new. Reaching a function doesn't mean taking them."""

from collections.abc import Iterator

from auditor.changes.model import Condition, Path
from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.units import Branch, Unit
from auditor.models.containers import GROWING
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    BoolOp,
    Break,
    Call,
    Compare,
    Comprehension,
    Continue,
    ExprStatement,
    Handler,
    If,
    IfExp,
    Lambda,
    MatchCase,
    Name,
    Return,
    Subscript,
    UnaryOp,
    Yield,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE, Constant, Node, children


class NewPaths:
    """For one symbol. `replaced` is the code that the patch removes from it, or from anywhere that it may come from."""

    def __init__(self, alignment: Alignment, replaced: CodePool) -> None:
        self._alignment = alignment
        self._replaced = replaced
        self._old = CodePool(alignment.old)
        self._removed = alignment.removed

    def of(self, unit: Unit) -> tuple[Path, ...]:
        conditions = unit.position.conditions
        paths = [conditions] if self._is_new_in_a_branch(unit) else []
        if isinstance(unit.form, Handler) and self._is_new(unit):
            paths.append((*conditions, Condition(None)))
        for test, holds in self._new_arms(unit.node, unit.form, is_evaluable=not unit.position.is_nested):
            paths.append((*conditions, Condition(test, holds)))
        return tuple(paths)

    def is_restatement(self, unit: Unit) -> bool:
        """Whether an added statement says again what the code that it replaces said."""
        if self._replaced.holds(unit.form) or isinstance(unit.form, (Break, Continue)):
            return True
        match unit.form:
            case If(test=test):
                return self._replaced.decides(test) or self._old.decides(test) or self._spells_out(unit, test)
            case Return(value=None):
                return True
            case Return(value=value) | Assign(value=value, targets=(Name() | Subscript(value=Name()),)):
                return value is not None and (value == NONE or self._replaced.holds(value))
            case ExprStatement(value=Call(function=Attribute(value=Name(), name=method), args=(item,))) if (
                method in GROWING
            ):
                return self._replaced.holds(item)
            case ExprStatement(value=Yield(value=Node() as item)):
                return self._replaced.holds(item)
        return False

    def _spells_out(self, header: Unit, test: Node) -> bool:
        """Whether a condition only compares the values of a statement that it replaces, as for `setdefault`."""
        removed = CodePool(self._alignment.beside(header, self._removed))
        operands = [part for part in walk(test) if not isinstance(part, (BoolOp, Compare, UnaryOp))]
        return all(map(removed.holds, operands))

    def _is_new_in_a_branch(self, unit: Unit) -> bool:
        branches = unit.position.branches
        is_kept = unit in self._alignment.origins and not self._alignment.is_edited(unit)
        if not branches or is_kept:
            return False
        if any(map(self._is_new_branch, branches)):
            return True
        if unit in self._alignment.origins or self.is_restatement(unit):
            return False
        neighbours = self._alignment.beside(unit, self._removed)
        return not any(self._alignment.share_a_branch(unit, old) for old in neighbours)

    def _is_new_branch(self, branch: Branch) -> bool:
        header = branch.header
        if isinstance(header.form, MatchCase):  # as when a chain of `elif`s becomes a `match`
            tests = [fact.subject for fact in branch.facts if isinstance(fact.subject, Node)]
            return self._is_new(header) and not all(map(self._replaced.decides, tests))
        return self._is_new(header)

    def _is_new(self, header: Unit) -> bool:
        return header not in self._alignment.origins and not self.is_restatement(header)

    def _is_old_computation(self, form: Node) -> bool:
        return not isinstance(form, (Name, Constant)) and self._old.holds(form)

    def _new_arms(self, node: Node, form: Node, is_evaluable: bool) -> Iterator[Condition]:
        """The arms of new conditional expressions. `node` is `form` as it is written."""
        if isinstance(node, IfExp) and isinstance(form, IfExp):
            if not (self._old.decides(form.test) or self._replaced.decides(form.test)):
                for arm, other, holds in ((form.then, form.otherwise, True), (form.otherwise, form.then, False)):
                    is_old_value = isinstance(arm, Name) or self._old.holds(arm)
                    bypasses_old_code = isinstance(arm, (Name, Constant)) and self._is_old_computation(other)
                    if bypasses_old_code or not is_old_value:
                        yield Condition(node.test if is_evaluable else None, holds)
        elif type(node) is not type(form):
            return
        is_evaluable = is_evaluable and not isinstance(node, (Lambda, Comprehension))
        for written, formed in zip(children(node), children(form), strict=False):
            yield from self._new_arms(written, formed, is_evaluable)
