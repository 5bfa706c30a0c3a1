"""A function that answered yes or no, and now gives something that is always true. `assert f(x)` can't tell."""

import re
from collections.abc import Sequence

from auditor.changes.statements.effects import name_of
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import Call, ExprStatement, Return, TupleDisplay, Yield, YieldFrom
from auditor.syntax.queries import is_boolean
from auditor.syntax.tree import Node

_PREDICATE = re.compile(r"_?(?:is|has|can_).*|all|any|bool|endswith|startswith|exists").fullmatch


def makes_answer_always_true(unit: Unit, old: Sequence[Unit]) -> bool:
    if not _makes_true_result(unit.form) or any(_makes_true_result(each.form) for each in old):
        return False
    results = [each.form.value for each in old if isinstance(each.form, Return)]
    return bool(results) and all(is_boolean(each, _is_predicate) for each in results)


def _makes_true_result(form: Node) -> bool:
    """A tuple or a generator is true whatever it holds."""
    match form:
        case Return(value=TupleDisplay()) | ExprStatement(value=Yield() | YieldFrom()):
            return True
    return False


def _is_predicate(call: Call) -> bool:
    return _PREDICATE(name_of(call.function)) is not None
