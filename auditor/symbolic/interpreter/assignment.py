"""Assigning to names, attributes and items."""

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter import containers
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.records import as_tuple
from auditor.symbolic.interpreter.values import DELETED, Cell, Frame, Instance, Value, is_shared
from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import items, root
from auditor.symbolic.terms import (
    FUNCTIONS,
    Changed,
    DictTerm,
    External,
    ListTerm,
    PairTerm,
    Patched,
    Ref,
    SliceTerm,
    Stored,
    SubscriptTerm,
    Term,
    Variable,
)
from auditor.syntax.nodes import Attribute, Expr, ListDisplay, Name, Starred, Subscript, TupleDisplay
from auditor.syntax.tree import Int, Str

_OUTER_VARIABLE = Variable("outer")  # any global or nonlocal that a callback assigns to


def assign(interpreter: BaseInterpreter, target: Expr, value: Value, frame: Frame) -> None:
    if type(target) is Name:
        interpreter.budget.charge_for(value)
        if target.id in frame.outer:
            _assign_outer(interpreter, target, value, frame)
        else:
            frame.names[target.id] = value
    elif isinstance(target, (TupleDisplay, ListDisplay)):
        _unpack(interpreter, target.items, value, frame)
    elif isinstance(target, Starred):
        assign(interpreter, target.value, value, frame)
    elif isinstance(target, (Attribute, Subscript)):
        _store(interpreter, target, value, frame)


def is_global(place: Term) -> bool:
    """Whether a place is part of a module, class or function, rather than of an object that the test has."""
    return isinstance(root(place), (Ref, External, *FUNCTIONS))


def _assign_outer(interpreter: BaseInterpreter, target: Name, value: Value, frame: Frame) -> None:
    """To a name that is declared global or nonlocal."""
    if interpreter.trace.stack.blocks:
        value = Changed(interpreter.term(target, frame), interpreter.to_term(value))
    if holder := frame.holder(target.id):
        holder.names[target.id] = value
    else:
        path = frame.owner.path
        symbol = interpreter.project.resolve(path, (target.id,)).symbol or Symbol(path, target.id)
        interpreter.heap.assign_global(symbol, value)
    if interpreter.mode.summary_depth:
        interpreter.trace.step(Stored(_OUTER_VARIABLE, interpreter.to_term(value)), for_effect=True)


def _unpack(interpreter: BaseInterpreter, targets: tuple[Expr, ...], value: Value, frame: Frame) -> None:
    whole = as_tuple(interpreter.to_term(value))
    members = items(whole)
    sequence = whole if members is None else ListTerm(members)
    for target, key in zip(targets, _unpacking_keys(targets), strict=True):
        if is_shared(value):
            part: Value = SubscriptTerm(whole, key)
        else:
            part = interpreter.from_term(folding.index(sequence, key))
        assign(interpreter, target, part, frame)


def _unpacking_keys(targets: tuple[Expr, ...]) -> list[Term]:
    """`0`, `1:-1` and `-1` for `first, *middle, last`."""
    count = len(targets)
    star = next((at for at, target in enumerate(targets) if isinstance(target, Starred)), None)
    if star is None:
        return [Int(at) for at in range(count)]
    after = count - star - 1
    middle = SliceTerm(Int(star), Int(-after) if after else None, None)
    return [*map(Int, range(star)), middle, *map(Int, range(-after, 0))]


def _store(interpreter: BaseInterpreter, target: Attribute | Subscript, value: Value, frame: Frame) -> None:
    owner = interpreter.value(target.value, frame)
    if isinstance(owner, Instance) and isinstance(target, Attribute):
        _set_known_attribute(interpreter, owner, target.name, value)
        return
    term = interpreter.to_term(value)
    key = interpreter.term(target.index, frame) if isinstance(target, Subscript) else Str(target.name)
    if isinstance(owner, Cell):
        entry = PairTerm(key, term)
        _set_entry(interpreter, owner, entry)
        if isinstance(target.value, Subscript):
            containers.alter_nested(interpreter, target, entry, frame)
        return

    if isinstance(value, Cell):
        value.is_shared = True
    if isinstance(target, Subscript):
        place: Term = SubscriptTerm(interpreter.to_term(owner), key)
    else:
        if not interpreter.mode.summary_depth:
            interpreter.trace.note_replaced(target.name)
        place = interpreter.term(target, frame)
    step = Patched(place, term) if is_global(place) else Stored(place, term)
    interpreter.trace.step(step, for_effect=True)


def _set_known_attribute(interpreter: BaseInterpreter, owner: Instance, name: str, value: Value) -> None:
    if interpreter.trace.stack.blocks and name in owner.attributes:
        value = Changed(interpreter.to_term(owner.attributes[name]), interpreter.to_term(value))
    interpreter.budget.charge_for(value)
    owner.attributes[name] = value


def _set_entry(interpreter: BaseInterpreter, cell: Cell, entry: PairTerm) -> None:
    result = None
    if isinstance(cell.term, DictTerm) and entry.value != DELETED:
        result = folding.binary("|", cell.term, DictTerm((entry,)))
    containers.alter(interpreter, cell, result, how=entry)
