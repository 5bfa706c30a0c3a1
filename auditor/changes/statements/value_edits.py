"""Edits that change only values or operators. Such an edit is a mutation, and tests that pass either way missed it."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from auditor.changes.statements.forms import GlobalName, Side
from auditor.changes.statements.units import Unit
from auditor.project.bindings import right_hand_side
from auditor.syntax.nodes import (
    Assign,
    AugAssign,
    BinaryOp,
    BoolOp,
    Call,
    Compare,
    DictDisplay,
    Display,
    FString,
    If,
    Pair,
    SetDisplay,
    UnaryOp,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import Constant, Node, Singleton, Str, map_children, sort_key

_VALUE = Str("<value>")
_NEGATED = {"==": "!=", "!=": "==", "in": "not in", "is": "is not"}


def changes_only_values(base: Side, head: Side, old: Sequence[Unit], new: Sequence[Unit]) -> bool:
    if [len(unit.position.branches) for unit in old] != [len(unit.position.branches) for unit in new]:
        return False
    edited = [(before, after) for before, after in zip(old, new, strict=True) if before.form != after.form]
    if not edited or _on_paths(old) == _on_paths(new):  # as when an `if` is turned round
        return False
    pairs = [(_with_values(base, before.form), _with_values(head, after.form)) for before, after in edited]
    are_alike = all(_shape(before) == _shape(after) for before, after in pairs)
    return are_alike and any(_meaning(before) != _meaning(after) for before, after in pairs)


def _on_paths(units: Sequence[Unit]) -> Counter[object]:
    return Counter((unit.form, unit.position.facts) for unit in units if not isinstance(unit.form, If))


def _with_values(side: Side, form: Node) -> Node:
    """Giving a value a name doesn't change it, so put each named constant's value in its place."""
    if isinstance(form, Assign):
        return map_children(form, lambda part: _with_values(side, part) if part is form.value else part)
    if isinstance(form, GlobalName) and form.symbol:
        match [right_hand_side(each) for each in side.project.bindings(side.own_name(form.symbol))]:
            case [value] if value and _is_literal(value):
                return value
    return map_children(form, lambda part: _with_values(side, part))


def _is_literal(node: Node) -> bool:
    return all(isinstance(part, (Constant, Display, DictDisplay, Pair)) for part in walk(node))


def _shape(form: Node) -> Node:
    """A form without its values and operators."""
    match form:
        case UnaryOp():
            return _shape(form.operand)
        case Constant() | Display() | DictDisplay() if _is_literal(form):
            return _VALUE
        case FString():
            form = FString(tuple([part for part in form.parts if not isinstance(part, Str)]))
        case GlobalName() if form.owner != "builtins":  # one of a set of options, such as `Colour.RED`
            return GlobalName(form.owner, "", None)
        case Call():
            shape = map_children(form, _shape)
            return replace(shape, function=form.function) if isinstance(form.function, GlobalName) else shape
        case BinaryOp() | Compare() | AugAssign():
            form = replace(form, op="")
        case BoolOp():
            form = replace(form, op="and")
    return map_children(form, _shape)


def _meaning(form: Node) -> Node:
    """One spelling for comparisons that differ only in style."""
    match form:
        case UnaryOp(op="not", operand=Compare(op=op) as inner) if op in _NEGATED:
            form = replace(inner, op=_NEGATED[op])
    match form:
        case Compare(op="is" | "is not", right=Singleton(value=None)):
            form = replace(form, op="==" if form.op == "is" else "!=")
        case Compare(op="in" | "not in", right=Display(items=options)):
            form = replace(form, right=SetDisplay(tuple(sorted(options, key=sort_key))))
    return map_children(form, _meaning)
