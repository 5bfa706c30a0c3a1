"""What a name or attribute holds: a local, a module-level value, a member of the test class, or a reference."""

import collections.abc
from typing import TYPE_CHECKING

from auditor.collect.lookups import in_force
from auditor.project.symbol import Resolved, Symbol
from auditor.symbolic.interpreter.alterations import later_alterations, module_statements
from auditor.symbolic.interpreter.objects import member_of
from auditor.symbolic.interpreter.values import Cell, Closure, Frame, Instance, Pending, Value, is_iterator
from auditor.symbolic.terms import call, condense, expand
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition
from auditor.syntax.nodes import FALSE, Node, digest, walk

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

# Their own repositories define these, and their tests still mean the library.
_TEST_LIBRARIES = ("pytest", "hypothesis")
_LABELS = ("__name__", "__qualname__", "__module__", "__doc__")  # which say nothing of what the code does
_SYNONYMS = {"mock": "unittest.mock", "unittest2": "unittest", "builtins": "", "typing_extensions": "typing"}
_ALIASES = {
    **dict.fromkeys(("IOError", "EnvironmentError", "socket.error", "os.error", "select.error"), "OSError"),
    **dict.fromkeys(("socket.timeout", "asyncio.TimeoutError", "concurrent.futures.TimeoutError"), "TimeoutError"),
    **{f"typing.{name}": f"collections.abc.{name}" for name in collections.abc.__all__ if name != "Set"},
    "datetime.timezone.utc": "datetime.UTC",
}
_KNOWN_VALUES: dict[str, Node] = {"typing.TYPE_CHECKING": FALSE, "__name__": ("str", "module")}


def look_up(interpreter: "Interpreter", chain: tuple[str, ...], frame: Frame) -> Value:
    if holder := frame.holder(chain[0]):
        return attributes(interpreter, _local(interpreter, holder, chain[0]), chain[1:])
    path = frame.owner.path
    if frame.owner.qualname and frame.parent is None and interpreter.project.kind(frame.owner.child(chain[0])):
        return attributes(interpreter, symbol_value(interpreter, frame.owner.child(chain[0])), chain[1:])
    if known := interpreter.references.get((path, chain)):
        return (*known,)  # a copy, since one object on both sides of `is` means a check that can't fail
    last = interpreter.project.module(path).bindings.get(chain[0], [None])[-1]
    if last and last.kind == "import" and import_target(last.node).partition(".")[0] in _TEST_LIBRARIES:
        found = Resolved(None, ".".join((import_target(last.node), *chain[1:])), ())
    else:
        found = interpreter.project.resolve(path, chain)
    value = _resolved(interpreter, found, chain)
    if isinstance(value, tuple) and (found.symbol is None or interpreter.project.role(found.symbol.path) != "test"):
        interpreter.references[path, chain] = value
    return value


def _local(interpreter: "Interpreter", frame: Frame, name: str) -> Value:
    """An iterator that is named a second time has only what the first use left of it."""
    value = frame.names[name]
    if is_iterator(value):
        if frame.drawn_from.get(name) is value:
            return call("rest", condense(interpreter.to_term(value)))
        frame.drawn_from[name] = value
    return value


def imported(interpreter: "Interpreter", path: str, dotted: str) -> Value:
    if dotted.partition(".")[0] in _TEST_LIBRARIES:
        return external(dotted)
    return _resolved(interpreter, interpreter.project.resolve_import(path, dotted), (dotted,))


def external(dotted: str) -> Node:
    head, _, rest = dotted.partition(".")
    name = ".".join(filter(None, (_SYNONYMS.get(head, head), rest)))
    return _KNOWN_VALUES.get(name) or ("ext", _ALIASES.get(name, name))


def attributes(interpreter: "Interpreter", value: Value, names: tuple[str, ...]) -> Value:
    for name in names:
        value = _attribute(interpreter, value, name)
    return value


def symbol_value(interpreter: "Interpreter", symbol: Symbol, as_test_code: bool = False) -> Value:
    if symbol in interpreter.globals:
        return interpreter.globals[symbol]
    project = interpreter.project
    is_test_code = as_test_code or project.role(symbol.path) == "test"
    definition = in_force(project.definitions(symbol)) if is_test_code else None
    if definition is None:
        return ("ref", *interpreter.naming.symbol(symbol))
    statements = _shaping_statements(interpreter, symbol, definition)
    key = symbol, *map(id, statements)
    value, trace = interpreter.once(key, lambda: _defined(interpreter, symbol, statements), ("var", symbol.name))
    interpreter.trace.adopt(trace)
    interpreter.trace.symbols.add(symbol)
    if isinstance(value, Cell):  # each test starts with it as it was, but an empty one is there to be filled
        value, is_shared = Cell(value.term, 0), value.shared or not value.term[1]
        value.shared = is_shared
        if altered := later_alterations(project.module(symbol.path)).get(symbol.qualname):
            value.term = ("changed", value.term, ("str", digest(altered)))
    interpreter.globals[symbol] = value
    return value


def _shaping_statements(interpreter: "Interpreter", symbol: Symbol, definition: Definition) -> tuple[Node, ...]:
    if definition.kind != "variable" and not definition.conditions:
        return (definition.node,)
    module = interpreter.project.module(symbol.path)
    owners = module.find(symbol.parent.qualname) if symbol.parent.qualname else []
    scope = next((owner.members for owner in reversed(owners) if owner.members), module)
    positions = module_statements(scope, symbol.name)
    if interpreter.defining and interpreter.defining.path == symbol.path and scope is module:
        defined_at = module_statements(module, interpreter.defining.qualname.partition(".")[0])
        positions = [at for at in positions if not defined_at or at < defined_at[0]] or positions
    return tuple(scope.body[at] for at in positions)


def _defined(interpreter: "Interpreter", symbol: Symbol, statements: tuple[Node, ...]) -> Value:
    frame = Frame(symbol.parent)
    interpreter.run(statements, frame)
    value = frame.names.get(symbol.name, ("var", symbol.name))
    frame.names = {}  # only some statements have run, so functions defined here must look names up afresh
    return interpreter.to_term(value) if isinstance(value, Pending) else value


def _resolved(interpreter: "Interpreter", found: Resolved, chain: tuple[str, ...]) -> Value:
    if found.symbol is None:
        return external(found.external or ".".join(chain))
    if found.rest and not found.symbol.qualname:  # its module doesn't plainly define it
        start: Value = ("ref", *interpreter.naming.symbol(found.symbol.child(found.rest[0])))
        return attributes(interpreter, start, found.rest[1:])
    return attributes(interpreter, symbol_value(interpreter, found.symbol), found.rest)


def _attribute(interpreter: "Interpreter", value: Value, name: str) -> Value:
    if isinstance(value, Instance):
        return _member(interpreter, value, name)
    if isinstance(value, Cell):
        value.shared = True  # a bound method, perhaps `append`
    if isinstance(value, Closure) and name in _LABELS:
        return ("var", name)
    term = interpreter.to_term(value)
    if term[0] == "ext":
        return external(f"{term[1]}.{name}")
    if term[0] == "ref" and term[1] in interpreter.project.tree.files:
        owner = Symbol(*term[1:])
        if not owner.qualname:
            found = interpreter.project.resolve(owner.path, (name,))
            if found.symbol is None and owner.path.endswith("__init__.py"):
                found = interpreter.project.resolve_import(owner.path, "." + name)
            return _resolved(interpreter, found, (name,))
        if interpreter.project.kind(owner) == "class" and (member := interpreter.project.member(owner, name)):
            return symbol_value(interpreter, member)
    if name == "strpath":  # of `tmpdir`
        return call("str", term)
    if term[0] in ("call", "type") and (found_member := member_of(interpreter, term, name)) is not None:
        return found_member
    if term[0] == "var" or (term[0] == "call" and expand(term[1])[0] == "type"):
        return ("attr", term, interpreter.naming.member(name))
    return ("attr", term, "value" if (term[0], name) == ("caught", "exception") else interpreter.naming.attribute(name))


def _member(interpreter: "Interpreter", instance: Instance, name: str) -> Value:
    if name == "__class__":
        return instance
    member = next((cls.child(name) for cls in instance.order if interpreter.project.kind(cls.child(name))), None)
    accessors = interpreter.project.bindings(member) if member else ()
    getter = next((each for each in accessors if ("name", "property") in each.decorators), None)
    if (
        member and getter and interpreter.project.role(member.path) == "test"
    ):  # It hides what was stored under its name.
        interpreter.trace.symbols.add(member)
        return interpreter.call(Closure(getter.node, Frame(member.parent), instance), [], {})
    if name in instance.attributes:
        return instance.attributes[name]
    if member is None:
        return ("attr", interpreter.to_term(instance), name)
    value = symbol_value(interpreter, member)
    if not isinstance(value, Closure) or value.node[0] != "def" or ("name", "staticmethod") in value.node[3]:
        return value
    method = Closure(value.node, value.frame, instance)
    method.is_context_manager = value.is_context_manager
    is_property = any(node[-1] in ("property", "cached_property") for node in walk(value.node[3]))
    return interpreter.call(method, [], {}) if is_property else method
