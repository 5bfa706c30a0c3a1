"""Whether swapping two statements can matter."""

from auditor.changes.statements.messages import only_reads
from auditor.changes.statements.units import Unit
from auditor.syntax.dead_code import JUMPS
from auditor.syntax.nodes import Assert, Assign, AugAssign, Delete, Expr, For, If, Starred, Subscript, TupleDisplay
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node


def may_interfere(first: Unit, second: Unit) -> bool:
    if first.kind != "statement" or second.kind != "statement":
        return first.kind == second.kind == "decorator"
    if isinstance(first.form, If) or isinstance(second.form, If):  # The statements in it are compared by themselves.
        return _writes_what_is_used(first.form, second.form) or _writes_what_is_used(second.form, first.form)
    if _has_unknown_effect(first) and _has_unknown_effect(second):
        return True
    return _writes_what_is_used(first.form, second.form) or _writes_what_is_used(second.form, first.form)


def _has_unknown_effect(unit: Unit) -> bool:
    return isinstance(unit.node, (*JUMPS, Assert)) or not only_reads(unit.node)


def _writes_what_is_used(writer: Node, user: Node) -> bool:
    written = {place for target in targets_of(writer) for place in _places(target)}
    return not written.isdisjoint(walk(user))


def targets_of(form: Node) -> tuple[Expr, ...]:
    if isinstance(form, (Assign, Delete)):
        return form.targets
    return (form.target,) if isinstance(form, (AugAssign, For)) else ()


def _places(target: Node) -> list[Node]:
    """Storing an item changes its container."""
    if isinstance(target, (Subscript, Starred)):
        return _places(target.value)
    if isinstance(target, TupleDisplay):
        return [place for item in target.items for place in _places(item)]
    return [target]
