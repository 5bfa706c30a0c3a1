"""Edits that take part of a guard out of a statement, and put nothing in its place."""

from collections.abc import Sequence

from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.equivalence import outline
from auditor.changes.statements.forms import GlobalName
from auditor.changes.statements.units import FINALLY, Unit
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    BoolOp,
    Call,
    DictDisplay,
    Display,
    Expr,
    ForClause,
    Handler,
    If,
    IfExp,
    Name,
    Return,
    Subscript,
    TupleDisplay,
    With,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE, Constant, Node, children

_CONVERSIONS = frozenset("bool bytes dict float int iter keys list set str tuple".split())  # often needless
_CATCH_ALL = ("Exception", "BaseException")


class Loosening:
    """For one symbol. `arrived` is the code that the patch adds, where a condition may have moved to."""

    def __init__(self, alignment: Alignment, arrived: CodePool) -> None:
        self._alignment = alignment
        self._arrived = arrived
        self._added_kinds = {type(unit.form) for unit in alignment.added}

    def __contains__(self, unit: Unit) -> bool:
        origin = self._alignment.origins.get(unit)
        if origin is None:
            return False
        if FINALLY in origin.position.facts and FINALLY not in unit.position.facts:
            return With not in self._added_kinds
        before, after = origin.form, unit.form
        if isinstance(before, Handler) and isinstance(after, Handler):
            return _catches_more(before, after)
        return not all(map(self._is_replaced, _dropped(before, after) or ()))

    def _is_replaced(self, part: Node) -> bool:
        has_new_branch = If in self._added_kinds  # It may do the job of a call, as for `max`.
        match part:
            case Call():
                return has_new_branch or self._arrived.names(_name(part.function))
            case IfExp():
                return has_new_branch or self._arrived.decides(part.test)
            case Return():
                return bool(self._added_kinds)
            case Subscript():  # The test for the key may have been a statement of its own.
                return bool(self._alignment.removed)
            case If():
                return self._arrived.decides(part.test) or self._arrived.holds(part.test)
        return self._arrived.holds(part)


def _dropped(before: Node, after: Node) -> list[Node] | None:
    """What `after` lacks, with each condition as an `if`. None if they differ in any other way."""
    if before == after:
        return []
    if lost := _lost_conditions(before, after):
        return [If(test, (), ()) for test in lost]
    if entries := _lost_entries(before, after):
        return list(entries)
    if _is_cut_down(before, after):
        return [before]
    if outline(before) != outline(after):
        return None
    inside = list(map(_dropped, children(before), children(after)))
    return None if None in inside else [each for found in inside for each in found or ()]


def _name(function: Node) -> str:
    return function.name if isinstance(function, (GlobalName, Attribute)) else ""


def _catches_more(before: Handler, after: Handler) -> bool:
    old, new = _types(before), _types(after)
    return not _catches_all(old) and (_catches_all(new) or new > old)


def _types(handler: Handler) -> set[Node]:
    return set(handler.types.items) if isinstance(handler.types, TupleDisplay) else set(children(handler))


def _catches_all(types: set[Node]) -> bool:
    return not types or any(isinstance(each, GlobalName) and each.name in _CATCH_ALL for each in types)


def _lost_conditions(before: Node, after: Node) -> Sequence[Expr]:
    if isinstance(before, BoolOp):
        kept = after.values if isinstance(after, BoolOp) and after.op == before.op else (after,)
        if set(kept) < set(before.values):
            return [each for each in before.values if each not in kept]
    if isinstance(before, ForClause) and after == ForClause(before.target, before.iterable, ()):
        return before.conditions
    return ()


def _is_cut_down(before: Node, after: Node) -> bool:
    match before, after:
        case IfExp() as choice, _:
            return after in (choice.then, choice.otherwise)
        case Call() as call, _:  # as when `escape(text)` becomes `text`
            receiver = call.function.value if isinstance(call.function, Attribute) else None
            return _name(call.function) not in _CONVERSIONS and after in (receiver, *call.args[:1])
        case Subscript(value=table, index=key), Call(function=function, args=(first, _)):
            return (function, first) == (Attribute(table, "get"), key)  # A missing key now gives a default.
        case Return(value=Node() as result), Return(value=Constant() as constant) if constant != NONE:
            return any(isinstance(part, Name) for part in walk(result))
    return False


def _lost_entries(before: Node, after: Node) -> set[Node]:
    """The items that a module's or class's container has lost, if that is all that changed."""
    match before, after:
        case Assign(targets=(GlobalName(),), value=Display() | DictDisplay() as old), Assign(value=new):
            old_items, new_items = set(children(old)), set(children(new))
            if type(old) is type(new) and new_items < old_items:
                return old_items - new_items
    return set()
