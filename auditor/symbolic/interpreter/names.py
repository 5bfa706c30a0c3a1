"""What a name or attribute holds: a local, a module-level value, a member of the test class, or a reference."""

import collections.abc
from copy import copy

from auditor.project.symbol import Resolved, Symbol
from auditor.symbolic.condensing import condense, expand
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.definitions import STATICMETHOD
from auditor.symbolic.interpreter.module_values import reference, symbol_value
from auditor.symbolic.interpreter.objects import member_of
from auditor.symbolic.interpreter.values import Cell, Closure, Frame, Instance, Value, is_iterator
from auditor.symbolic.terms import CLASSES, AttributeTerm, CallTerm, Caught, External, Ref, Term, Variable, call
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import FunctionDef, Import, ImportFrom, Name
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import FALSE, Node, Str
from auditor.syntax.uses import Chain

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
_KNOWN_VALUES: dict[str, Term] = {"typing.TYPE_CHECKING": FALSE, "__name__": Str("module")}
_PROPERTY = Name("property")


def look_up(interpreter: BaseInterpreter, chain: Chain, frame: Frame) -> Value:
    """The value of a dotted name."""
    name, rest = chain[0], chain[1:]
    if holder := frame.holder(name):
        return attributes(interpreter, _local(interpreter, holder, name), rest)
    is_in_class_body = frame.owner.qualname and frame.parent is None
    if is_in_class_body and interpreter.project.kind(frame.owner.child(name)):
        return attributes(interpreter, symbol_value(interpreter, frame.owner.child(name)), rest)
    return _global(interpreter, frame.owner.path, chain)


def imported(interpreter: BaseInterpreter, path: str, dotted: str) -> Value:
    """What importing a dotted name gives in a file."""
    if _is_of_test_library(dotted):
        return external(dotted)
    return _resolved(interpreter, interpreter.project.resolve_import(path, dotted), (dotted,))


def external(dotted: str) -> Term:
    """Something outside the repository, by its one preferred name."""
    package, _, rest = dotted.partition(".")
    name = ".".join(filter(None, (_SYNONYMS.get(package, package), rest)))
    return _KNOWN_VALUES.get(name) or External(_ALIASES.get(name, name))


def attributes(interpreter: BaseInterpreter, value: Value, names: Chain) -> Value:
    for name in names:
        value = attribute(interpreter, value, name)
    return value


def attribute(interpreter: BaseInterpreter, value: Value, name: str) -> Value:
    if type(value) is Instance:
        return _instance_attribute(interpreter, value, name)
    if type(value) is Cell:
        value.is_shared = True  # through a bound method, perhaps `append`
    if type(value) is Closure and name in _LABELS:
        return Variable(name)
    term = interpreter.to_term(value)
    if type(term) is External:
        return external(f"{term.name}.{name}")
    if type(term) is Ref and (found := _production_attribute(interpreter, term, name)):
        return found
    if name == "strpath":  # of `tmpdir`
        return call("str", term)
    if isinstance(term, (CallTerm, *CLASSES)) and (member := member_of(interpreter, term, name)):
        return member
    return AttributeTerm(term, _name_at_head(interpreter, term, name))


def _name_at_head(interpreter: BaseInterpreter, owner: Term, name: str) -> str:
    """An attribute's name, with the patch's renames applied."""
    if type(owner) is Variable or (type(owner) is CallTerm and isinstance(expand(owner.function), CLASSES)):
        return interpreter.naming.member(name)
    if type(owner) is Caught and name == "exception":  # unittest's word for pytest's `excinfo.value`
        return "value"
    return interpreter.naming.attribute(name)


def _local(interpreter: BaseInterpreter, frame: Frame, name: str) -> Value:
    """An iterator that is named a second time has only what the first use left of it."""
    value = frame.names[name]
    if is_iterator(value):
        if frame.used_iterators.get(name) is value:
            return call("rest", condense(interpreter.to_term(value)))
        frame.used_iterators[name] = value
    return value


def _global(interpreter: BaseInterpreter, path: str, chain: Chain) -> Value:
    if known := interpreter.known_reference(path, chain):
        return copy(known)  # One object on both sides of `is` would mean a check that can't fail.
    found = _resolve(interpreter, path, chain)
    value = _resolved(interpreter, found, chain)
    is_test_code = found.symbol is not None and interpreter.project.role(found.symbol.path) == "test"
    if isinstance(value, Node) and not is_test_code:
        interpreter.remember_reference(path, chain, value)
    return value


def _resolve(interpreter: BaseInterpreter, path: str, chain: Chain) -> Resolved:
    name, *rest = chain
    if bindings := interpreter.project.module(path).bindings.get(name):
        statement = bindings[-1].node
        if isinstance(statement, (Import, ImportFrom)) and _is_of_test_library(import_target(statement)):
            return Resolved(None, ".".join((import_target(statement), *rest)), ())
    return interpreter.project.resolve(path, chain)


def _is_of_test_library(dotted: str) -> bool:
    package, _, _ = dotted.partition(".")
    return package in _TEST_LIBRARIES


def _resolved(interpreter: BaseInterpreter, found: Resolved, chain: Chain) -> Value:
    if found.symbol is None:
        return external(found.external or ".".join(chain))
    if found.rest and not found.symbol.qualname:  # Its module doesn't plainly define it.
        name, *rest = found.rest
        return attributes(interpreter, reference(interpreter, found.symbol.child(name)), tuple(rest))
    return attributes(interpreter, symbol_value(interpreter, found.symbol), found.rest)


def _production_attribute(interpreter: BaseInterpreter, owner: Ref, name: str) -> Value | None:
    """A name in one of the repository's modules, or a member of one of its classes."""
    project = interpreter.project
    if owner.path not in project.tree.files:
        return None
    if not owner.qualname:
        found = project.resolve(owner.path, (name,))
        if found.symbol is None and owner.path.endswith("__init__.py"):
            found = project.resolve_import(owner.path, "." + name)
        return _resolved(interpreter, found, (name,))
    cls = Symbol(owner.path, owner.qualname)
    if project.kind(cls) == "class" and (member := project.member(cls, name)):
        return symbol_value(interpreter, member)
    return None


def _instance_attribute(interpreter: BaseInterpreter, instance: Instance, name: str) -> Value:
    if name == "__class__":
        return instance
    member = next((cls.child(name) for cls in instance.mro if interpreter.project.kind(cls.child(name))), None)
    if member and (getter := _property_getter(interpreter, member)):  # It hides what was stored under its name.
        interpreter.trace.note_symbol(member)
        return interpreter.call(Closure(getter, Frame(member.parent), instance), [], {})
    if name in instance.attributes:
        return instance.attributes[name]
    if member is None:
        return AttributeTerm(interpreter.to_term(instance), name)
    return _bound(interpreter, symbol_value(interpreter, member), instance)


def _property_getter(interpreter: BaseInterpreter, member: Symbol) -> FunctionDef | None:
    getter = next((each for each in interpreter.project.bindings(member) if _PROPERTY in each.decorators), None)
    if getter and interpreter.project.role(member.path) == "test":
        return getter.function
    return None


def _bound(interpreter: BaseInterpreter, member: Value, instance: Instance) -> Value:
    """A class's member as its instance sees it."""
    if not isinstance(member, Closure) or not isinstance(member.node, FunctionDef):
        return member
    decorators = member.node.decorators
    if STATICMETHOD in decorators:
        return member
    method = Closure(member.node, member.frame, instance)
    method.is_context_manager = member.is_context_manager
    if any(final_name(node) in ("property", "cached_property") for node in walk(decorators)):
        return interpreter.call(method, [], {})
    return method
