"""Edits that take part of a guard out of a statement, and put nothing in its place."""

from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.equivalence import outline
from auditor.changes.statements.forms import GlobalName
from auditor.syntax.nodes import Attribute, BoolOp, Call, ForClause, Handler, IfExp, TupleDisplay
from auditor.syntax.tree import Node, children

_CONVERSIONS = frozenset("bool bytes dict float int iter keys list set str tuple".split())  # often needless
_CATCH_ALL = ("Exception", "BaseException")


class _DroppedCall(Node, frozen=True, tag="dropped call"):
    name: str


def is_loosened(before: Node, after: Node, arrived: CodePool, has_new_branch: bool) -> bool:
    """`arrived` is the code that the patch adds, where a condition may have moved to.

    A new branch may do the job of a call that is dropped, as for `max`.
    """
    if isinstance(before, Handler) and isinstance(after, Handler):
        return _catches_more(before, after)
    for part in _dropped(before, after) or ():
        if isinstance(part, _DroppedCall):
            is_replaced = has_new_branch or arrived.names(part.name)
        else:
            is_replaced = arrived.decides(part) or arrived.holds(part)
        if not is_replaced:
            return True
    return False


def _name(function: Node) -> str:
    return function.name if isinstance(function, (GlobalName, Attribute)) else ""


def _catches_more(before: Handler, after: Handler) -> bool:
    old, new = _types(before), _types(after)
    return not _catches_all(old) and (_catches_all(new) or new > old)


def _types(handler: Handler) -> set[Node]:
    return set(handler.types.items) if isinstance(handler.types, TupleDisplay) else set(children(handler))


def _catches_all(types: set[Node]) -> bool:
    return not types or any(isinstance(each, GlobalName) and each.name in _CATCH_ALL for each in types)


def _dropped(before: Node, after: Node) -> list[Node] | None:
    """The conditions and calls that `after` lacks. None if they differ in any other way."""
    if before == after:
        return []
    if isinstance(before, BoolOp):
        kept = after.values if isinstance(after, BoolOp) and after.op == before.op else (after,)
        if set(kept) < set(before.values):
            return [each for each in before.values if each not in kept]
    if isinstance(before, IfExp) and after in (before.then, before.otherwise):
        return [before.test]
    if isinstance(before, ForClause) and after == ForClause(before.target, before.iterable, ()):
        return list(before.conditions)
    if isinstance(before, Call) and _name(before.function) not in _CONVERSIONS:
        receiver = before.function.value if isinstance(before.function, Attribute) else None
        if after in (receiver, *before.args[:1]):  # as when `escape(text)` becomes `text`
            return [_DroppedCall(_name(before.function))]
    if outline(before) != outline(after):
        return None
    inside = list(map(_dropped, children(before), children(after)))
    return None if None in inside else [each for found in inside for each in found or ()]
