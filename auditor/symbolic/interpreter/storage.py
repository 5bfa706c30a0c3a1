"""Assigning to names, and keeping track of the containers that a test alters."""

import builtins
from collections.abc import Iterator
from typing import TYPE_CHECKING

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.objects import as_tuple
from auditor.symbolic.interpreter.values import Cell, Frame, Instance, Keywords, Pending, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import CONTAINERS, call, condense, expand, items, library_call, negate, root, truth
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import FALSE, NONE, TRUE, Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

MUTATORS = frozenset("append extend insert remove pop popitem clear sort reverse add discard update setdefault".split())
METHODS = MUTATORS | {"copy", "get", "items", "keys", "values", "index", "count"}
_EQUALITIES = ("==", "!=", "is", "is not")
DELETED: Node = ("ext", "<deleted>")


def assign(interpreter: "Interpreter", target: Node, value: Value, frame: Frame) -> None:
    if target[0] == "name":
        _bind(interpreter, target[1], interpreter.weigh(value), frame)
    elif target[0] in ("tuple", "list"):
        _unpack(interpreter, target[1], value, frame)
    elif target[0] == "star":
        assign(interpreter, target[1], value, frame)
    else:
        _store(interpreter, target, value, frame)


def is_global(place: Node) -> bool:
    return root(place)[0] in ("ref", "ext", "function")


def is_shared(value: Value) -> bool:
    return isinstance(value, Cell) and value.shared


def as_condition(interpreter: "Interpreter", value: Value) -> Node:
    """A value as a term to be tested for truth."""
    if isinstance(value, Pending):
        return TRUE  # never started, and always true
    return ("changed", interpreter.to_term(value), NONE) if is_shared(value) else interpreter.to_term(value)


def compare(interpreter: "Interpreter", op: str, left: Value, right: Value) -> Node:
    if left is right and op in ("==", "is", "<=", ">="):
        return TRUE
    sides = interpreter.to_term(left), interpreter.to_term(right)
    if is_shared(left) or is_shared(right):
        # Against another literal, it mustn't be taken apart as if it still held what it started with.
        is_literal = all(each[0] in CONTAINERS for each in sides)
        return (
            ("compare", op, *(as_condition(interpreter, each) for each in (left, right)))
            if is_literal
            else ("compare", op, *sides)
        )
    options = items(sides[1]) if op in ("in", "not in") else sides[1:] if op in _EQUALITIES else None
    # Asserting that two names are one object checks the production code. Branching on it only picks a row.
    if interpreter.choosing and options is not None:
        unknown = [each for each in (sides[0], *options) if truth(each) is None]
        if unknown and all(is_named_object(interpreter, each) for each in unknown):
            return ("const", (sides[0] in options) == (op in ("in", "is", "==")))
    return folding.compare(op, *sides)


def is_named_object(interpreter: "Interpreter", term: Node) -> bool:
    """Whether a term is a class or function, which equals nothing but itself."""
    if term[0] == "ref":
        return interpreter.naming.kind(Symbol(*term[1:])) in ("class", "function")
    return term[0] == "ext" and isinstance(getattr(builtins, term[1], None), type)


def either(interpreter: "Interpreter", test: Node, then: Value, otherwise: Value) -> Value:
    if then is otherwise:
        return then
    sides = interpreter.to_term(then), interpreter.to_term(otherwise)
    if test[:2] == ("unary", "not"):
        test, sides = test[2], sides[::-1]
    if sides in ((TRUE, FALSE), (FALSE, TRUE)):
        return test if sides[0] == TRUE else negate(test)
    return sides[0] if sides[0] == sides[1] else ("ifexp", *map(condense, (test, *sides)))


def turns(
    interpreter: "Interpreter", source: Value, with_start: bool = True
) -> Iterator[tuple[Value, tuple[Guard, ...]]]:
    """Each item of an iterable. One that isn't written out gives a single stand-in, under a guard."""
    term = interpreter.to_term(source)
    if library_call(term) in ("list", "tuple") and len(term[2]) == 1 and items(term[2][0]) is None:
        term = expand(term[2][0])
    members = items(term)
    if members is not None and (members or not is_shared(source)):
        yield from ((interpreter.from_term(member), ()) for member in members)
        return
    if library_call(term) == "enumerate" and len(term[2]) == 1:
        for item, guards in turns(interpreter, term[2][0], with_start=False):
            yield ("tuple", (("index", ("each", condense(term)), ("int", 0)), interpreter.to_term(item))), guards
        return
    if with_start:
        yield from ((member, ()) for member in folding.first_items(term))
    yield ("var", "n") if folding.known_range(term) else ("each", condense(term)), (Guard("over", term),)


def call_method(interpreter: "Interpreter", cell: Cell, name: str, args: list[Value], keywords: Keywords) -> Value:
    terms = [interpreter.to_term(each) for each in args]
    named = {key: interpreter.to_term(value) for key, value in keywords.items()}
    whole = call(("attr", cell.term, name), *terms, **named)
    if name == "copy" and cell.shared and cell.term[0] in CONTAINERS:
        return call(cell.term[0], cell.term)
    if name not in MUTATORS:
        return interpreter.from_term((None if cell.shared else folding.pure_call(whole[1], terms, named)) or whole)
    _alter(interpreter, cell, _mutated(cell.term, name, terms, named), call(name, *terms, **named))
    return whole


def note_inner_change(interpreter: "Interpreter", start: Node, how: Node, frame: Frame) -> None:
    """Something deep inside the container that `start` names was altered."""
    if start[0] == "name" and isinstance(cell := interpreter.value(start, frame), Cell):
        _alter(interpreter, cell, None, how)


def _alter(interpreter: "Interpreter", cell: Cell, result: Node | None, how: Node) -> None:
    interpreter.trace.alters_globals |= cell in interpreter.globals.values()
    if cell.shared:  # the code that has it sees this too
        interpreter.trace.step(("store", cell.term, how), for_effect=True)
    if result is None or interpreter.trace.depth > cell.born_under:
        result = ("changed", condense(cell.term), condense(("tuple", (how, interpreter.trace.condition()))))
    cell.term = result
    interpreter.weigh(cell)


def _mutated(term: Node, name: str, args: list[Node], named: dict[str, Node]) -> Node | None:
    members = items(term)
    if members is None or len(members) > folding.MAX_ITEMS:
        return None
    if name == "clear":
        return (term[0], ())
    if name == "update" and term[0] == "dict":
        added = folding.pure_call(("ext", "dict"), args, named)
        return added and folding.binary("|", term, added)
    if term[0] == "dict" or named:
        return None
    if name in ("append", "add", "extend") and len(args) == 1:
        return folding.container(term[0], members + (folding.spread(args[0]) if name == "extend" else tuple(args)))
    if name == "pop" and not args:
        return (term[0], members[:-1])
    if name == "remove" and args and args[0] in members:
        at = members.index(args[0])
        return (term[0], members[:at] + members[at + 1 :])
    return None


def _bind(interpreter: "Interpreter", name: str, value: Value, frame: Frame) -> None:
    if name not in frame.outer:
        frame.names[name] = value
        return
    if interpreter.trace.blocks:
        value = ("changed", interpreter.term(("name", name), frame), interpreter.to_term(value))
    if holder := frame.holder(name):
        holder.names[name] = value
    else:
        interpreter.trace.alters_globals = True
        interpreter.globals[
            interpreter.project.resolve(frame.owner.path, (name,)).symbol or Symbol(frame.owner.path, name)
        ] = value
    if interpreter.summary_depth:
        interpreter.trace.step(("store", ("var", "outer"), interpreter.to_term(value)), for_effect=True)


def _unpack(interpreter: "Interpreter", targets: Node, value: Value, frame: Frame) -> None:
    term = as_tuple(interpreter.to_term(value))
    members = items(term)
    star = next((at for at, target in enumerate(targets) if target[0] == "star"), len(targets))
    for at, target in enumerate(targets):
        from_end = at - len(targets)
        key: Node = ("int", at if at < star else from_end)
        if at == star:
            key = ("slice", ("int", at), ("int", from_end + 1) if from_end < -1 else None, None)
        if is_shared(value):
            assign(interpreter, target, ("index", term, key), frame)
        else:
            assign(
                interpreter,
                target,
                interpreter.from_term(folding.index(term if members is None else ("list", members), key)),
                frame,
            )


def _store(interpreter: "Interpreter", target: Node, value: Value, frame: Frame) -> None:
    owner = interpreter.value(target[1], frame)
    if isinstance(owner, Instance) and target[0] == "attr":
        if interpreter.trace.blocks and target[2] in owner.attributes:
            value = ("changed", interpreter.to_term(owner.attributes[target[2]]), interpreter.to_term(value))
        owner.attributes[target[2]] = interpreter.weigh(value)
        return
    term = interpreter.to_term(value)
    key = interpreter.term(target[2], frame) if target[0] == "index" else ("str", target[2])
    if isinstance(owner, Cell):
        is_entry = owner.term[0] == "dict" and term != DELETED
        result = folding.binary("|", owner.term, ("dict", (("pair", key, term),))) if is_entry else None
        _alter(interpreter, owner, result, ("pair", key, term))
        if target[1][0] == "index":
            note_inner_change(interpreter, root(target), ("pair", key, term), frame)
        return
    if isinstance(value, Cell):
        value.shared = True
    if target[0] == "attr" and not interpreter.summary_depth:
        interpreter.trace.replaced.add(target[2])
    place = ("index", interpreter.to_term(owner), key) if target[0] == "index" else interpreter.term(target, frame)
    interpreter.trace.step(("patch" if is_global(place) else "store", place, term), for_effect=True)
