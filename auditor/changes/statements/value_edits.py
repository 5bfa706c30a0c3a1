"""Edits that change only values or operators. Such an edit is a mutation, and tests that pass either way missed it."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from auditor.changes.statements.equivalence import inlined, is_literal, plainly, temporaries, with_values
from auditor.changes.statements.forms import GlobalName, Side
from auditor.changes.statements.units import Unit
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
    UnaryOp,
)
from auditor.syntax.tree import Constant, Node, Str, map_children

_VALUE = Str("<value>")


def changes_only_values(base: Side, head: Side, old: Sequence[Unit], new: Sequence[Unit]) -> bool:
    if [len(unit.position.branches) for unit in old] != [len(unit.position.branches) for unit in new]:
        return False
    edited = [(before, after) for before, after in zip(old, new, strict=True) if before.form != after.form]
    if not edited or _on_paths(old) == _on_paths(new):  # as when an `if` is turned round
        return False
    pairs = [(with_values(base, before.form), with_values(head, after.form)) for before, after in edited]
    are_alike = all(_shape(before) == _shape(after) for before, after in pairs)
    return are_alike and any(plainly(before) != plainly(after) for before, after in pairs)


def without_temporaries(units: Sequence[Unit], kept_names: Iterable[str]) -> list[Unit]:
    """The units with each local that only this side has replaced by its value, since naming a value is no edit."""
    values = temporaries(units, kept_names)
    others = [unit for unit in units if not (isinstance(unit.form, Assign) and unit.form.targets[0] in values)]
    return [dataclasses.replace(unit, form=inlined(unit.form, values)) for unit in others] if values else others


def _on_paths(units: Sequence[Unit]) -> Counter[object]:
    return Counter((unit.form, unit.position.facts) for unit in units if not isinstance(unit.form, If))


def _shape(form: Node) -> Node:
    """A form without its values and operators."""
    match form:
        case UnaryOp():
            return _shape(form.operand)
        case Constant() | Display() | DictDisplay() if is_literal(form):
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
