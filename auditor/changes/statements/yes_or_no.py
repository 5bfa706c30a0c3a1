"""A function that answered yes or no, and now gives something that is always true. `assert f(x)` can't tell."""

import re
from collections.abc import Sequence

from auditor.changes.statements.effects import name_of
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import BoolOp, Call, Compare, ExprStatement, Return, TupleDisplay, UnaryOp, Yield, YieldFrom
from auditor.syntax.tree import FALSE, TRUE, Node

_PREDICATE = re.compile(r"_?(?:is|has|can_).*|all|any|bool|endswith|startswith|exists").fullmatch


def makes_answer_always_true(unit: Unit, old: Sequence[Unit]) -> bool:
    if not _makes_true_result(unit.form) or any(_makes_true_result(each.form) for each in old):
        return False
    results = [each.form.value for each in old if isinstance(each.form, Return)]
    return bool(results) and all(map(_is_yes_or_no, results))


def _makes_true_result(form: Node) -> bool:
    """A tuple or a generator is true whatever it holds."""
    match form:
        case Return(value=TupleDisplay()) | ExprStatement(value=Yield() | YieldFrom()):
            return True
    return False


def _is_yes_or_no(result: Node | None) -> bool:
    match result:
        case Compare() | UnaryOp(op="not"):
            return True
        case BoolOp():
            return all(map(_is_yes_or_no, result.values))
        case Call():
            return _PREDICATE(name_of(result.function)) is not None
    return result in (TRUE, FALSE)
