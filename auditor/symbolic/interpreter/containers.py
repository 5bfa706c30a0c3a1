"""Keeps track of the lists, dicts and sets that a test alters, and iterates over values."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.models.containers import BUILTIN_MUTATORS
from auditor.symbolic.condensing import condense, expand
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.values import Cell, Frame, Keywords, Value, is_shared
from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import items
from auditor.symbolic.terms import (
    AttributeTerm,
    CallTerm,
    Changed,
    DictTerm,
    DisplayTerm,
    Each,
    External,
    ListTerm,
    SetTerm,
    Stored,
    SubscriptTerm,
    Term,
    TupleTerm,
    Variable,
    call,
)
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Attribute, Await, Expr, Name, Subscript
from auditor.syntax.tree import Int

METHODS = BUILTIN_MUTATORS | {"copy", "get", "items", "keys", "values", "index", "count"}
TYPE_NAMES: dict[type, str] = {ListTerm: "list", TupleTerm: "tuple", SetTerm: "set", DictTerm: "dict"}
_COUNTER = Variable("n")  # any number of a long range


class Turn(NamedTuple):
    """One pass of a loop."""

    item: Value
    guard: Guard | None = None  # if the item stands for any number of unknown ones


def turns(interpreter: BaseInterpreter, source: Value, with_start: bool = True) -> Iterator[Turn]:
    """Each item of an iterable. One that isn't written out gives a single stand-in, under a guard.

    With `with_start`, the first numbers of a long range come before its stand-in.
    """
    term = interpreter.to_term(source)
    match term:
        case CallTerm(function=External(name="list" | "tuple"), args=(copied,)) if items(copied) is None:
            term = expand(copied)
    members = items(term)
    if members is not None and (members or not is_shared(source)):
        for member in members:
            yield Turn(interpreter.from_term(member))
        return
    match term:
        case CallTerm(function=External(name="enumerate"), args=(counted,)):
            for turn in turns(interpreter, counted, with_start=False):
                number = SubscriptTerm(Each(condense(term)), Int(0))
                yield Turn(TupleTerm((number, interpreter.to_term(turn.item))), turn.guard)
            return
    if with_start:
        yield from map(Turn, folding.first_items(term))
    stand_in = _COUNTER if folding.known_range(term) else Each(condense(term))
    yield Turn(stand_in, Guard("over", term))


def guards_of(turn: Turn) -> tuple[Guard, ...]:
    return (turn.guard,) if turn.guard else ()


def call_method(interpreter: BaseInterpreter, cell: Cell, name: str, args: list[Value], keywords: Keywords) -> Value:
    terms = interpreter.to_terms(args)
    named = interpreter.to_keyword_terms(keywords)
    method = AttributeTerm(cell.term, name)
    unfolded = call(method, *terms, **named)
    if name in BUILTIN_MUTATORS:
        alter(interpreter, cell, _mutated(cell.term, name, terms, named), how=call(name, *terms, **named))
        return unfolded
    if not cell.is_shared:
        return interpreter.from_term(folding.pure_call(method, terms, named) or unfolded)
    if name == "copy" and type(cell.term) in TYPE_NAMES:
        return call(TYPE_NAMES[type(cell.term)], cell.term)
    return unfolded


def alter(interpreter: BaseInterpreter, cell: Cell, result: Term | None, how: Term) -> None:
    """Give a container new contents. `result` is None if they can't be worked out."""
    trace = interpreter.trace
    interpreter.heap.note_alteration(cell)
    if cell.is_shared:  # The code that has it sees this too.
        trace.step(Stored(cell.term, how), for_effect=True)
    if result is None or trace.stack.depth > cell.depth:
        result = Changed(condense(cell.term), condense(TupleTerm((how, trace.stack.condition()))))
    cell.term = result
    interpreter.budget.charge_for(cell)


def alter_nested(interpreter: BaseInterpreter, place: Expr, how: Term, frame: Frame) -> None:
    """Altering `table[key].part` alters `table` too."""
    start = root_expression(place)
    if isinstance(start, Name) and isinstance(cell := interpreter.value(start, frame), Cell):
        alter(interpreter, cell, None, how)


def root_expression(node: Expr) -> Expr:
    """`a` for `a.b[c].d`."""
    while isinstance(node, (Attribute, Subscript, Await)):
        node = node.value
    return node


def _mutated(term: Term, method: str, args: list[Term], named: dict[str, Term]) -> Term | None:
    """What a container holds after a call of one of its methods, if that is plain."""
    members = items(term)
    if members is None or len(members) > folding.MAX_ITEMS:
        return None
    if isinstance(term, DisplayTerm):
        return _mutated_sequence(term, method, args, named)
    if method == "clear":
        return DictTerm(())
    if method == "update" and (added := folding.pure_call(External("dict"), args, named)):
        return folding.binary("|", term, added)
    return None


def _mutated_sequence(
    term: ListTerm | TupleTerm | SetTerm, method: str, args: list[Term], named: dict[str, Term]
) -> Term | None:
    kind = type(term)
    if method == "clear":
        return kind(())
    if named:
        return None
    match method, args:
        case "append" | "add", [added]:
            return folding.container(TYPE_NAMES[kind], (*term.items, added))
        case "extend", [source]:
            return folding.container(TYPE_NAMES[kind], (*term.items, *folding.spread(source)))
        case "pop", []:
            return kind(term.items[:-1])
        case "remove", [removed, *_] if removed in term.items:
            at = term.items.index(removed)
            return kind(term.items[:at] + term.items[at + 1 :])
    return None
