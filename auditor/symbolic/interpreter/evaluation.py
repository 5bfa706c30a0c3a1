"""The value of each kind of expression."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from auditor.symbolic.interpreter import functions, library, names, storage
from auditor.symbolic.interpreter.values import Cell, Closure, Frame, Instance, Keywords, OnYield, Pending, Value
from auditor.symbolic.normalise import folding, formatting, idioms
from auditor.symbolic.normalise.claims import LOOP_GUARDS
from auditor.symbolic.terms import call, condense, expand, items, negate, root, truth
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import FALSE, LITERALS, NONE, Node, dotted

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter


def condition(interpreter: "Interpreter", node: Node, frame: Frame) -> Node:
    """A term to be tested for truth."""
    return storage.as_condition(interpreter, interpreter.value(node, frame))


def choice(interpreter: "Interpreter", node: Node, frame: Frame) -> Node:
    """The condition of an `if`."""
    during, interpreter.choosing = interpreter.choosing, True
    test = condition(interpreter, node, frame)
    interpreter.choosing = during
    return test


def _chain(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    if chain := dotted(node):
        return names.look_up(interpreter, chain, frame)
    return names.attributes(interpreter, interpreter.value(node[1], frame), (node[2],))


def _spread(interpreter: "Interpreter", nodes: Node, frame: Frame) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if node[0] != "star":
            values.append(interpreter.value(node, frame))
            continue
        whole = interpreter.term(node[1], frame)
        members = items(whole)
        values += [("star", whole)] if members is None else map(interpreter.from_term, members)
    return values


def _sequence(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    if not interpreter.follows_moves and all(item[0] in LITERALS for item in node[1]):
        members = node[1]
    else:
        members = [interpreter.to_term(value) for value in _spread(interpreter, node[1], frame)]
    return interpreter.from_term(folding.container(node[0], members))


def _dict(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    pairs: list[Node] = []
    for _, key, value in node[1]:
        pair = ("pair", key and interpreter.term(key, frame), interpreter.term(value, frame))
        pairs += pair[2][1] if key is None and pair[2][0] == "dict" else [pair]
    return interpreter.from_term(folding.container("dict", pairs))


def _call(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    callee = node[1]
    if callee == ("name", "super"):
        return _super(frame)
    if (
        not node[3]
        and type(callee[-1]) is str
        and callee[-1] in idioms.CALLS
        and (plain := idioms.plain_call(node)) is not node
    ):
        return interpreter.value(plain, frame)
    # A method of a list, dict or set needs its owner. Any other chain is resolved whole, as an import may need.
    owner = interpreter.value(callee[1], frame) if callee[0] == "attr" and callee[2] in storage.METHODS else None
    function = interpreter.value(callee, frame) if owner is None else None
    if interpreter.shallow and isinstance(function, tuple) and library.is_unknown(function):
        return interpreter.trace.step(call(condense(function)))  # Its arguments can't make a check vanish.
    args = _spread(interpreter, node[2], frame)
    keywords: Keywords = {}
    for _, name, given in node[3]:
        value = interpreter.value(given, frame)
        whole = interpreter.to_term(value) if name is None else NONE
        if whole[0] == "dict" and all(pair[1] and pair[1][0] == "str" for pair in whole[1]):
            keywords |= {pair[1][1]: interpreter.from_term(pair[2]) for pair in whole[1]}
        else:
            keywords[name or f"*{len(keywords)}"] = value
    if isinstance(owner, Cell):
        result = storage.call_method(interpreter, owner, callee[2], args, keywords)
    else:
        function = function or names.attributes(interpreter, owner or NONE, (callee[2],))
        interpreter.caller = frame
        is_reflexive = len(args) == len(node[2]) == 2 and node[2][0] == node[2][1]
        result = interpreter.call(function, [args[0], args[0]] if is_reflexive else args, keywords)
    if callee[0] == "attr" and callee[1][0] == "index" and callee[2] in storage.MUTATORS:
        storage.note_inner_change(interpreter, root(callee), ("tuple", tuple(map(interpreter.to_term, args))), frame)
    return result


def _super(frame: Frame) -> Value:
    instance = next(iter(frame.names.values()), NONE)
    if not isinstance(instance, Instance) or frame.owner not in instance.order:
        return call("super", instance if isinstance(instance, tuple) else NONE)
    return Instance(instance.order[instance.order.index(frame.owner) + 1 :], instance.attributes, instance.term)


def _index(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    whole, key = interpreter.value(node[1], frame), interpreter.term(node[2], frame)
    if storage.is_shared(whole):
        return ("index", interpreter.to_term(whole), key)
    return interpreter.from_term(folding.index(interpreter.to_term(whole), key))


def _binary(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    return interpreter.from_term(
        folding.binary(node[1], interpreter.term(node[2], frame), interpreter.term(node[3], frame))
    )


def _compare(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    other = idioms.without_keys(node[3]) if node[1] in ("in", "not in") else node[3]
    left, right = interpreter.value(node[2], frame), interpreter.value(other, frame)
    return storage.compare(interpreter, node[1], left, left if node[2] == node[3] else right)


def _boolean(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    deciding = node[1] == "or"
    unknown: list[Node] = []
    value: Value = FALSE
    for operand in node[2]:
        with interpreter.trace.under(*(Guard("if", negate(each) if deciding else each) for each in unknown)):
            value = interpreter.value(operand, frame)
        known = truth(term := storage.as_condition(interpreter, value))
        if known is None or (unknown and (known is deciding or operand is node[2][-1])):
            unknown.append(term)
        if known is deciding:
            break
    return ("bool", node[1], tuple(unknown)) if len(unknown) > 1 else unknown[0] if unknown else value


def _either(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    test = choice(interpreter, node[1], frame)
    if (known := truth(test)) is not None:
        return interpreter.value(node[2] if known else node[3], frame)
    with interpreter.trace.under(Guard("if", test)):
        then = interpreter.value(node[2], frame)
    with interpreter.trace.under(Guard("if", negate(test))):
        return storage.either(interpreter, test, then, interpreter.value(node[3], frame))


def _comprehension(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    def build(_: OnYield = None) -> Value:
        inner = Frame(frame.owner, frame, len(interpreter.trace.blocks))
        inner.site = frame.site
        found = list(map(interpreter.tally(), _elements(interpreter, node[2], node[3], inner, ())))
        kind = "list" if node[1] == "generator" else node[1]
        if not any(clauses for _, clauses in found):
            return interpreter.from_term(folding.container(kind, [element for element, _ in found]))
        if node[1] in ("list", "set") and (source := _copied(found)):
            return interpreter.call(("ext", kind), [source], {})
        parts = [("comp", kind, *each) for each in found]
        return parts[0] if len(parts) == 1 else ("list", tuple(("star", part) for part in parts))

    return Pending("generator", build) if node[1] == "generator" else build()


def _copied(elements: list[Node]) -> Node | None:
    """`xs` for `[x for x in xs]`."""
    match elements:
        case [(("each", source), (("over", same),))] if expand(source) == same:
            copied: Node = same
            return copied
    return None


def _elements(
    interpreter: "Interpreter", element: Node, clauses: Node, frame: Frame, open_: Node
) -> Iterator[tuple[Node, Node]]:
    """Each element of a comprehension, with the loops and conditions that could not be worked out."""
    if not clauses:
        with interpreter.trace.under(*(Guard(LOOP_GUARDS[tag], term) for tag, term in open_)):
            term = interpreter.term(element, frame)
        yield term, open_
        return
    _, target, source, tests = clauses[0]
    for item, loop in storage.turns(
        interpreter, interpreter.value(idioms.without_keys(source), frame), with_start=False
    ):
        interpreter.spend()
        storage.assign(interpreter, target, item, frame)
        conditions = [condition(interpreter, test, frame) for test in tests]
        if not any(truth(each) is False for each in conditions):
            more = [
                *(("over", guard.term) for guard in loop),
                *(("when", each) for each in conditions if truth(each) is None),
            ]
            yield from _elements(interpreter, element, clauses[1:], frame, (*open_, *more))


def _await(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    value = interpreter.value(node[1], frame)
    if isinstance(value, Pending):
        return functions.finish(interpreter, value)
    term = interpreter.to_term(value)
    return interpreter.trace.step(("await", term)) if term[0] not in LITERALS else term


def _yield(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    value = interpreter.value(node[1], frame) if node[1] else NONE
    members = items(interpreter.to_term(value)) if node[0] == "yieldfrom" else None
    if frame.on_yield is None:
        return interpreter.trace.step((node[0], interpreter.to_term(value)), for_effect=True)
    if node[0] == "yieldfrom" and members is None:
        for each, guards in storage.turns(interpreter, value, with_start=False):
            with interpreter.trace.under(*guards):
                frame.on_yield(each)
        return NONE
    for each in [value] if members is None else map(interpreter.from_term, members):
        frame.on_yield(each)
    return NONE


def _walrus(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    value = interpreter.value(node[2], frame)
    storage.assign(interpreter, node[1], value, frame)
    return value


def _parts(interpreter: "Interpreter", node: Node, frame: Frame) -> Node:
    return tuple(interpreter.term(part, frame) if type(part) is tuple else part for part in node)


def _unary(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    return folding.unary(node[1], condition(interpreter, node[2], frame))


def _lambda(interpreter: "Interpreter", node: Node, frame: Frame) -> Value:
    return Closure(("def", "<lambda>", node[1], (), (("return", node[2]),), False, (), None), frame)


BY_TAG: dict[str, Callable[[Any, Node, Frame], Value]] = {
    **dict.fromkeys(LITERALS, lambda interpreter, node, frame: node),
    "str": lambda interpreter, node, frame: interpreter.naming.text(node) if interpreter.follows_moves else node,
    **dict.fromkeys(("list", "tuple", "set"), _sequence),
    **dict.fromkeys(("slice", "format", "pair", "star"), _parts),
    **dict.fromkeys(("yield", "yieldfrom"), _yield),
    "name": _chain,
    "attr": _chain,
    "dict": _dict,
    "call": _call,
    "index": _index,
    "binary": _binary,
    "unary": _unary,
    "compare": _compare,
    "bool": _boolean,
    "ifexp": _either,
    "fstring": lambda interpreter, node, frame: formatting.text([interpreter.term(part, frame) for part in node[1]]),
    "lambda": _lambda,
    "comp": _comprehension,
    "await": _await,
    "walrus": _walrus,
}
