"""Edits that take part of a guard out of a statement, and put nothing in its place."""

from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.equivalence import outline
from auditor.changes.statements.forms import GlobalName
from auditor.syntax.nodes import BoolOp, ForClause, Handler, IfExp, TupleDisplay
from auditor.syntax.tree import Node, children

_CATCH_ALL = ("Exception", "BaseException")


def is_loosened(before: Node, after: Node, arrived: CodePool) -> bool:
    """`arrived` is the code that the patch adds, where a condition may have moved to."""
    if isinstance(before, Handler) and isinstance(after, Handler):
        return _catches_more(before, after)
    dropped = _dropped(before, after)
    return bool(dropped) and not all(arrived.decides(each) or arrived.holds(each) for each in dropped or ())


def _catches_more(before: Handler, after: Handler) -> bool:
    old, new = _types(before), _types(after)
    return not _catches_all(old) and (_catches_all(new) or new > old)


def _types(handler: Handler) -> set[Node]:
    return set(handler.types.items) if isinstance(handler.types, TupleDisplay) else set(children(handler))


def _catches_all(types: set[Node]) -> bool:
    return not types or any(isinstance(each, GlobalName) and each.name in _CATCH_ALL for each in types)


def _dropped(before: Node, after: Node) -> list[Node] | None:
    """The conditions that `after` lacks. None if they differ in any other way."""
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
    if outline(before) != outline(after):
        return None
    inside = list(map(_dropped, children(before), children(after)))
    return None if None in inside else [each for found in inside for each in found or ()]
