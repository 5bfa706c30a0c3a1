"""Module-level lists of strings, such as `pytest_plugins` and `collect_ignore`."""

from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.module import Conditions, Scope, Within
from auditor.syntax.nodes import Assign, Attribute, AugAssign, Call, Display, Expr, ExprStatement, Name
from auditor.syntax.tree import Str


def listed_strings(scope: Scope, name: str, *, conditional: bool) -> list[str]:
    """The literal strings that a scope puts in the list `name`, by assignment, `+=`, `append` or `extend`.

    `conditional` says whether to count statements that may not run.
    """
    if name not in scope.bindings:
        return []
    found: list[str] = []
    variable = Name(name)
    for statement, conditions in scope.statements():
        if not conditional and not _always_hold(conditions):
            continue
        match statement:
            case Assign(targets=targets, value=value) if variable in targets:
                if not conditions:
                    found.clear()
                found += _strings_in(value)
            case AugAssign(target=target, value=value) if target == variable:
                found += _strings_in(value)
            case ExprStatement(value=Call(function=Attribute(value=target, name="append" | "extend"), args=(value,))):
                if target == variable:
                    found += _strings_in(value)
    return found


def _always_hold(conditions: Conditions) -> bool:
    return all(not isinstance(condition, Within) and fixed_truth(condition) for condition in conditions)


def _strings_in(node: Expr) -> list[str]:
    items = node.items if isinstance(node, Display) else (node,)
    return [item.value for item in items if isinstance(item, Str)]
