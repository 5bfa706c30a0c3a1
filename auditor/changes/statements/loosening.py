"""Edits that take part of a guard out of a statement, and put nothing in its place."""

from collections.abc import Collection, Sequence

from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.effects import changes_state, name_of
from auditor.changes.statements.equivalence import difference, is_literal, outline
from auditor.changes.statements.facts import exclude_each_other, facts_of
from auditor.changes.statements.forms import GlobalName, catches_all, caught_by
from auditor.changes.statements.units import FINALLY, Unit
from auditor.changes.statements.yes_or_no import makes_answer_always_true
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    Await,
    BinaryOp,
    BoolOp,
    Call,
    ClassDef,
    DictDisplay,
    Display,
    Expr,
    ExprStatement,
    ForClause,
    FormattedValue,
    FString,
    Handler,
    If,
    IfExp,
    Keyword,
    Name,
    Pair,
    Raise,
    Return,
    Slice,
    Subscript,
    TupleDisplay,
    With,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE, Constant, Node, children

_CONVERSIONS = frozenset("bool bytes dict float groupdict int iter keys list set str tuple".split())  # often needless
_COPIES = frozenset({"dict", "list", "set", "tuple"})


class Loosening:
    """For one symbol. `arrived` is the code that the patch adds, where a condition may have moved to."""

    def __init__(self, alignment: Alignment, arrived: CodePool) -> None:
        self._alignment = alignment
        self._arrived = arrived
        self._added_kinds = {type(unit.form) for unit in alignment.added}
        self._kept_raises = [(new, old) for new, old in alignment.origins.items() if isinstance(new.form, Raise)]

    def __contains__(self, unit: Unit) -> bool:
        if makes_answer_always_true(unit, self._alignment.old):
            return True
        origin = self._alignment.origins.get(unit)
        if origin is None:
            return False
        if changes_state(unit.form) and self._has_passed_a_guard(unit, origin):
            return True
        if FINALLY in origin.position.facts and FINALLY not in unit.position.facts:
            return With not in self._added_kinds
        before, after = origin.form, unit.form
        if isinstance(before, Handler) and isinstance(after, Handler):
            return self._catches_more(before, after)
        if isinstance(before, If) and isinstance(after, If) and self._raises_less_often(unit, before, after):
            return True
        if _is_no_longer_copied(before, after):
            return not self._added_kinds
        if self._alignment.arrived == [unit] and not self._alignment.removed:
            old_part, new_part = difference(before, after)
            if _accepts_more_classes(after, old_part, new_part):
                return True
            if not all(map(self._arrived.holds, _lost_inputs(old_part, new_part))):
                return True
        return not all(map(self._is_replaced, _dropped(before, after) or ()))

    def _has_passed_a_guard(self, unit: Unit, origin: Unit) -> bool:
        """Whether it now runs ahead of a `raise` that used to keep it from running."""
        return any(_guards(old, origin) and _follows(new, unit) for new, old in self._kept_raises)

    def _raises_less_often(self, header: Unit, before: If, after: If) -> bool:
        """Whether the way to an old `raise` has gained a condition that no code tested before."""
        old = CodePool(self._alignment.old)
        arms = {new.position.branches[-1].facts for new, _ in self._kept_raises if new.position.header is header}
        for holds in (True, False):
            facts = facts_of(after.test, holds)
            if facts in arms and facts_of(before.test, holds) < facts:
                return not old.decides(after.test) and not self._alignment.removed
        return False

    def _catches_more(self, before: Handler, after: Handler) -> bool:
        merged = [caught_by(unit.form) for unit in self._alignment.removed if isinstance(unit.form, Handler)]
        caught = caught_by(before).union(*merged)
        return not catches_all(before) and (catches_all(after) or caught_by(after) > caught)

    def _is_replaced(self, part: Node) -> bool:
        has_new_branch = not self._added_kinds.isdisjoint((If, Handler))  # It may do the job of a call, as for `max`.
        match part:
            case Call():
                return has_new_branch or self._arrived.names(name_of(part.function))
            case IfExp():
                return has_new_branch or self._arrived.decides(part.test)
            case Return():
                return bool(self._added_kinds)
            case Subscript():  # The test for the key may have been a statement of its own.
                return bool(self._alignment.removed)
            case Pair(key=Node() as key):
                return self._arrived.holds(key)
            case If() if is_literal(part.test):  # a fallback after `or`
                return has_new_branch
            case If():
                return self._arrived.decides(part.test) or self._arrived.holds(part.test)
        return self._arrived.holds(part)


def _guards(check: Unit, unit: Unit) -> bool:
    return check.lines.first < unit.lines.first and exclude_each_other(check.position.facts, unit.position.facts)


def _follows(check: Unit, unit: Unit) -> bool:
    return check.lines.first > unit.lines.first and not exclude_each_other(check.position.facts, unit.position.facts)


def _is_no_longer_copied(before: Node, after: Node) -> bool:
    """Whether an object now shares a container with its caller, where it used to take or give a copy."""
    match before:
        case Assign(targets=(Attribute(),), value=Call(function=function, args=(Name() as given,))):
            return name_of(function) in _COPIES and after == Assign(before.targets, given)
        case Return(value=Call(function=function, args=(Attribute(value=Name(id="self")) as state,))):
            return name_of(function) in _COPIES and after == Return(state)
    return False


def _accepts_more_classes(statement: Node, before: Node, after: Node) -> bool:
    """Whether the second argument of an `isinstance` has gained a class."""
    if not isinstance(after, TupleDisplay):
        return False
    calls = (part for part in walk(statement) if isinstance(part, Call) and name_of(part) == "isinstance")
    old = set(before.items) if isinstance(before, TupleDisplay) else {before}
    return old < set(after.items) and any(after in call.args for call in calls)


def _lost_inputs(before: Node, after: Node) -> Collection[Node]:
    """The term, slice, field of a text or option for a library that an expression has lost, if that is the edit."""
    match before, after:
        case BinaryOp(left=left, right=right), _ if after in (left, right):
            return [right if after == left else left]
        case Subscript(value=whole, index=Slice() as span), _ if after == whole:
            return [span]
        case FString(), FString():
            old, new = ({each for each in text.parts if isinstance(each, FormattedValue)} for text in (before, after))
            return old - new if new < old else ()
        case Call(function=GlobalName(symbol=None)), Call():
            options = [each for each in _lost_children(before, after) if isinstance(each, Keyword)]
            return [each for each in options if not is_literal(each.value)]  # A literal may be the default.
    return ()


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
            return name_of(call.function) not in _CONVERSIONS and after in (receiver, *call.args[:1])
        case Subscript(value=table, index=key), Call(function=function, args=(first, _)):
            return (function, first) == (Attribute(table, "get"), key)  # A missing key now gives a default.
        case ExprStatement(value=Await(value=call)), _:
            return after == ExprStatement(call)
        case Return(value=Node() as result), Return(value=Constant() as constant) if constant != NONE:
            return any(isinstance(part, Name) for part in walk(result))
    return False


def _lost_entries(before: Node, after: Node) -> set[Node]:
    """The bases that a class has lost, or the items that a dict or a variable has, if that is all that changed."""
    match before, after:
        case Assign(targets=(GlobalName(),), value=Display() as old), Assign(value=new):
            return _lost_children(old, new)
        case ClassDef() | DictDisplay(), _:
            return _lost_children(before, after)
    return set()


def _lost_children(before: Node, after: Node) -> set[Node]:
    old, new = set(children(before)), set(children(after))
    return old - new if type(before) is type(after) and new < old else set()
