"""Calling the project's functions and classes, and the stand-ins that a test gives for them."""

from contextlib import suppress
from functools import reduce

from auditor.changes.model import Condition
from auditor.inference import library, names
from auditor.inference.construction import construct
from auditor.inference.machine import Jump, Machine, Thrown
from auditor.inference.values import (
    PLAIN,
    UNKNOWN,
    Arguments,
    BuiltinMethod,
    Callback,
    Closure,
    Double,
    Foreign,
    Frame,
    Instance,
    Items,
    Method,
    Table,
    Value,
    is_plain,
    join,
    symbol_of,
)
from auditor.inference.wrappers import wrapped
from auditor.project.symbol import Symbol
from auditor.symbolic.terms import External, Ref
from auditor.syntax.nodes import Block, FunctionDef, Keyword, Parameter
from auditor.syntax.queries import body_of
from auditor.syntax.tree import NONE, Str
from auditor.syntax.words import words_in

_MAX_DEPTH = 10  # of calls
_MAX_RECURSION = 3
_MAX_ASSUMPTIONS = 2


def call(machine: Machine, function: Value, arguments: Arguments) -> Value:
    match function:
        case Ref() if machine.program.kind(symbol_of(function)) == "class":
            return construct(machine, symbol_of(function), arguments)
        case Ref():
            return _call_function(machine, symbol_of(function), arguments)
        case Method(receiver=receiver):
            positional = [receiver, *arguments.positional] if receiver else arguments.positional
            given = arguments._replace(positional=positional)
            return _call_function(machine, function.function, given, function.is_unwrapped)
        case External():
            return library.call_external(machine, function.name, arguments)
        case BuiltinMethod():
            return library.call_method(machine, function, arguments)
        case Closure():
            return _call_closure(machine, function, arguments)
        case Callback():
            return function.respond(arguments)
        case Double(is_mock=True):
            return _call_mock(machine, function, arguments)
        case Instance() if machine.program.member(function.cls, "__call__"):
            return call(machine, names.attribute(machine, function, "__call__"), arguments)
    if function is PLAIN and all(map(is_plain, arguments.every)):
        return machine.unknown(PLAIN)
    return machine.unfollowed(arguments)


def _has_room(machine: Machine, symbol: Symbol) -> bool:
    """Once the budget is spent, or under several undecided conditions, only calls near the change are followed."""
    if len(machine.stack) >= _MAX_DEPTH or machine.stack.count(symbol) >= _MAX_RECURSION:
        return False
    if machine.budget > 0 and len(machine.assumed) < _MAX_ASSUMPTIONS:
        return True
    return not machine.is_spent and machine.program.is_near_change(symbol)


def _call_function(machine: Machine, symbol: Symbol, arguments: Arguments, is_unwrapped: bool = False) -> Value:
    function = machine.program.function(symbol)
    if function is None or not _has_room(machine, symbol):
        machine.record.loose.add(symbol)
        return machine.unfollowed(arguments)
    machine.record.used.add(symbol)
    if (result := _call_through_wrappers(machine, symbol, arguments)) is not None:
        return result
    machine.record.loose.update(machine.program.decorators_near_change(symbol))
    frame = Frame(symbol, receiver=next(iter(arguments.positional), UNKNOWN))
    frame.yielded = Items("list", []) if function.is_generator else None
    _bind(machine, function.node, arguments, frame)
    if is_unwrapped or not function.is_wrapped:
        result = _follow(machine, function.body, frame)
        return machine.unknown() if any("contextmanager" in each for each in function.decorators) else result
    machine.record.loose.add(symbol)
    with machine.uncertainly():
        _follow(machine, function.body, frame)
    return machine.unfollowed(arguments)


def _call_through_wrappers(machine: Machine, symbol: Symbol, arguments: Arguments) -> Value | None:
    """None unless the call can be followed all the way to the function itself."""
    function = wrapped(machine, symbol)
    if function is None:
        return None
    function.inner.is_followed = False
    function.inner.frame.receiver = next(iter(arguments.positional), UNKNOWN)
    result = _call_closure(machine, function.outer, arguments)
    return result if function.inner.is_followed else None


def _call_closure(machine: Machine, closure: Closure, arguments: Arguments) -> Value:
    symbol = closure.frame.symbol
    closure.is_followed = True
    if not _has_room(machine, symbol):
        machine.record.loose.add(symbol)
        return machine.unfollowed(arguments)
    body = body_of(closure.node)
    frame = Frame(symbol, outer=closure.frame, receiver=closure.frame.receiver, imports=dict(closure.frame.imports))
    frame.yielded = Items("list", []) if "yield" in words_in(body) else None
    _bind(machine, closure.node, arguments, frame)
    return _follow(machine, body, frame)


def _follow(machine: Machine, body: Block, frame: Frame) -> Value:
    since = machine.uncertain_since
    machine.stack.append(frame.symbol)
    try:
        with suppress(Jump):
            machine.run(body, frame)
            frame.results.append(NONE)
    except Thrown:
        if not frame.results and not frame.yielded:
            raise
    finally:
        machine.stack.pop()
        machine.uncertain_since = since
    return frame.yielded or (reduce(join, frame.results) if frame.results else UNKNOWN)


def _bind(machine: Machine, function: FunctionDef, arguments: Arguments, frame: Frame) -> None:
    positional, keywords = list(arguments.positional), dict(arguments.keywords)
    are_known = not arguments.are_partial
    for parameter in function.parameters:
        value: Value
        if parameter.kind == "*":
            value, positional = Items("tuple", positional if are_known else None), []
        elif parameter.kind == "**":
            value = Table({Str(name): each for name, each in keywords.items()} if are_known else None)
        elif positional and parameter.kind != "keyword":
            value = positional.pop(0)
        elif parameter.name in keywords:
            value = keywords.pop(parameter.name)
        else:
            value = _default(machine, parameter, frame, are_known)
        if value is UNKNOWN and _is_annotated_as_plain(machine, function, parameter, frame):
            value = PLAIN
        frame.names[parameter.name] = value


def _default(machine: Machine, parameter: Parameter, frame: Frame, is_omitted: bool) -> Value:
    if parameter.default is None:
        return UNKNOWN
    machine.take(frame, Condition(Keyword(parameter.name, parameter.default)), is_decided=is_omitted)
    value = machine.evaluate(parameter.default, frame.outer or Frame(frame.symbol))
    return value if is_omitted else UNKNOWN


def _is_annotated_as_plain(machine: Machine, function: FunctionDef, parameter: Parameter, frame: Frame) -> bool:
    annotations = (each.value for each in function.annotations if each.name == parameter.name)
    return any(machine.program.is_plain_type(frame.symbol.path, each) for each in annotations)


def _call_mock(machine: Machine, mock: Double, arguments: Arguments) -> Value:
    effect = mock.fields.get("side_effect", NONE)
    if isinstance(effect, Items) and effect.members and machine.can_overwrite(effect):
        effect = effect.members.pop(0)
        if not _is_exception(machine, effect):
            return effect
    if _is_exception(machine, effect):
        raise machine.throw(as_raised(machine, effect))
    if effect != NONE:
        return call(machine, effect, arguments)
    if "wraps" in mock.fields:
        return call(machine, mock.fields["wraps"], arguments)
    return names.attribute(machine, mock, "return_value")


def _is_exception(machine: Machine, value: Value) -> bool:
    if isinstance(value, Ref):
        return bool(machine.program.library_bases(symbol_of(value)))
    if isinstance(value, Instance):
        return any(base.endswith(("Error", "Exception")) for base in machine.program.library_bases(value.cls))
    return isinstance(value, (External, Foreign)) and _last_name(value)[:1].isupper()


def _last_name(value: External | Foreign) -> str:
    _, _, last = (value.name if isinstance(value, External) else value.cls).rpartition(".")
    return last


def as_raised(machine: Machine, value: Value) -> Value:
    """`raise Error` means `raise Error()`."""
    if isinstance(value, External):
        return Foreign(value.name)
    return call(machine, value, Arguments.of()) if isinstance(value, Ref) else value
