"""Reading and setting names and attributes."""

from auditor.inference.imitations import files, pure
from auditor.inference.imitations.surroundings import CONSTANTS, ENVIRONMENT
from auditor.inference.machine import Machine
from auditor.inference.values import (
    PLAIN,
    UNKNOWN,
    Arguments,
    BuiltinMethod,
    Callback,
    Double,
    Foreign,
    Frame,
    Imitation,
    Immutable,
    Instance,
    Items,
    Method,
    Table,
    Value,
    forget,
    join,
    symbol_of,
)
from auditor.inference.wrappers import wrapped
from auditor.project.symbol import Resolved, Symbol, is_dunder
from auditor.reach.protocols import finds_code
from auditor.symbolic.terms import External, Ref
from auditor.syntax.tree import AnyConstant, Constant, Str
from auditor.syntax.uses import Chain

_HAVE_BUILTIN_METHODS = AnyConstant | Items | Table


def global_name(machine: Machine, path: str, chain: Chain) -> tuple[Value, Chain]:
    """The first thing in a dotted name that is not one of the project's modules, and the attributes after it."""
    for end in range(1, len(chain) + 1):
        match machine.program.meanings(path, chain[:end]):
            case [Resolved(symbol=Symbol(qualname="") as module, rest=())] if module in machine.patches:
                return machine.patches[module], chain[end:]
            case [Resolved(symbol=Symbol(qualname=""), rest=())] | [Resolved(symbol=None)] if end < len(chain):
                continue
            case [Resolved(external=str(name))]:
                return external(machine, name.removeprefix("builtins.")), ()
            case [Resolved(symbol=Symbol() as symbol, rest=())]:
                return defined(machine, symbol), chain[end:]
            case meanings:
                machine.record.loose.update(each.symbol for each in meanings if each.symbol)
                return UNKNOWN, chain[end - 1 :] if meanings else chain[end:]
    return UNKNOWN, ()


def external(machine: Machine, name: str) -> Value:
    if name in machine.patches:
        return machine.patches[name]
    if name in CONSTANTS:
        return CONSTANTS[name]
    if name == ENVIRONMENT:
        return machine.environment
    owner, _, last = name.replace("os.getenv", f"{ENVIRONMENT}.get").rpartition(".")
    if owner in CONSTANTS or owner == ENVIRONMENT:
        return attribute(machine, external(machine, owner), last)
    if name != "getattr" and finds_code(name):
        machine.record.is_complete = False
    return External(name)


def defined(machine: Machine, symbol: Symbol) -> Value:
    """The value of something that a module or class defines."""
    if symbol in machine.patches:
        return machine.patches[symbol]
    kind = machine.program.kind(symbol) if symbol.qualname else "module"
    if kind == "class":
        machine.record.named.add(symbol)
    if kind in ("module", "class", "function"):
        return Ref(*symbol)
    machine.record.used.add(symbol)
    if machine.program.is_enum(symbol.parent):
        machine.record.made.add(symbol.parent)
        return Ref(*symbol)
    if symbol not in machine.variables:
        machine.variables[symbol] = UNKNOWN  # in case it is defined in terms of itself
        machine.variables[symbol] = _initial_value(machine, symbol)
    return machine.variables[symbol]


def _initial_value(machine: Machine, variable: Symbol) -> Value:
    value: Value = UNKNOWN
    if node := machine.program.initial_value(variable):
        doubts = machine.doubts
        with machine.uncertainly():
            value = machine.evaluate(node, Frame(variable, outer=_class_body(machine, variable)))
        machine.doubts = doubts  # The import has succeeded.
    if isinstance(value, (Constant, Immutable)):
        return value
    machine.record.loose.add(variable)  # It may be a registry.
    is_empty = (isinstance(value, Items) and not value.members) or (isinstance(value, Table) and not value.entries)
    if is_empty or isinstance(value, Instance) or machine.program.is_altered(variable):
        forget(value)
    if isinstance(value, Table) and value.entries is not None:
        value.entries |= machine.entries.get(variable, {})
    return value


def _class_body(machine: Machine, variable: Symbol) -> Frame | None:
    """A class attribute's value sees the class's other members."""
    cls = variable.parent
    definition = machine.project.definition(cls) if cls.qualname else None
    if not definition or not definition.members:
        return None
    return Frame(cls, dict.fromkeys(definition.members.bindings, UNKNOWN))


def attribute(machine: Machine, owner: Value, name: str) -> Value:
    if isinstance(owner, Instance):
        return _of_instance(machine, owner, name)
    if isinstance(owner, Ref):
        return _of_definition(machine, owner, name)
    if isinstance(owner, _HAVE_BUILTIN_METHODS):
        return BuiltinMethod(owner, name)
    if isinstance(owner, External):
        return external(machine, f"{owner.name}.{name}")
    if isinstance(owner, Double):
        return _of_double(machine, owner, name)
    if isinstance(owner, Immutable):
        return files.method(machine, owner, name) or pure.attribute(machine, owner, name)
    if isinstance(owner, Imitation):
        return Callback(owner.methods[name]) if name in owner.methods else machine.stored(Arguments.of(owner))
    if owner is PLAIN:
        return machine.unknown(PLAIN)
    if not isinstance(owner, Foreign):
        _lose_attribute(machine, name)
    return machine.unknown()


def _lose_attribute(machine: Machine, name: str) -> None:
    """Any object that has a method of this name may be the one, and the method may change it."""
    machine.record.attributes.add(name)
    for instance in machine.instances:
        member = machine.program.member(instance.cls, name)
        if member and machine.program.kind(member) == "function":
            machine.lose_sight()
            forget(instance)
        elif name in instance.fields:
            forget(instance.fields[name])


def _of_instance(machine: Machine, instance: Instance, name: str) -> Value:
    if name in instance.fields:
        return instance.fields[name]
    if name == "__class__":
        return Ref(*instance.cls)
    if member := machine.program.member(instance.cls, name):
        value = bound(machine, member, instance)
        is_variable = machine.program.kind(member) == "variable"
        may_be_hidden = instance.is_open or machine.program.library_bases(instance.cls)
        return machine.unknown() if is_variable and may_be_hidden and member not in machine.patches else value
    if fallback := machine.program.member(instance.cls, "__getattr__"):
        machine.leave_unfollowed(fallback)
        machine.record.attributes.add(name)
    if name == "__dict__" or machine.program.library_bases(instance.cls):
        forget(instance)
    return machine.unknown()


def bound(machine: Machine, member: Symbol, receiver: Value) -> Value:
    """A class's member, as it is seen through an instance or a class."""
    if member in machine.patches or machine.program.kind(member) != "function":
        value = defined(machine, member)
        is_descriptor = isinstance(value, Instance) and machine.program.member(value.cls, "__get__")
        is_alias = isinstance(value, Ref) and machine.program.kind(symbol_of(value)) == "function"
        return machine.unknown() if is_descriptor or is_alias else value
    function = machine.program.function(member)
    decorators = function.decorators if function else frozenset()
    if "classmethod" in decorators:
        return Method(member, Ref(*receiver.cls) if isinstance(receiver, Instance) else receiver)
    is_class = isinstance(receiver, Ref) and machine.program.kind(symbol_of(receiver)) == "class"
    if is_class or "staticmethod" in decorators:
        return Method(member, None)
    if function and function.is_property:
        return machine.call(Method(member, receiver), Arguments.of())
    if function is None or (function.is_wrapped and not wrapped(machine, member)):  # It may be a property of some kind.
        machine.leave_unfollowed(member)
        if function is None or any("propert" in name for name in decorators):
            return machine.unknown()
    return Method(member, receiver)


def _of_definition(machine: Machine, owner: Ref, name: str) -> Value:
    symbol = symbol_of(owner)
    kind = machine.program.kind(symbol) if symbol.qualname else "module"
    cls = symbol.parent if kind == "variable" else symbol  # The only such variables are an enumeration's members.
    if kind in ("class", "variable") and (member := machine.program.member(cls, name)):
        return bound(machine, member, owner)
    if kind == "variable" and name == "name":
        return Str(symbol.name)
    if kind == "variable" and name == "value":
        value = _initial_value(machine, symbol)
        return value if isinstance(value, Constant) else machine.unknown()
    if not is_dunder(name) or kind == "module" or name in ("__subclasses__", "__wrapped__", "__call__", "__new__"):
        machine.record.loose.add(symbol)
        machine.record.attributes.add(name)
    return machine.unknown()


def _of_double(machine: Machine, double: Double, name: str) -> Value:
    if name not in double.fields and not double.is_mock:
        return machine.unknown()
    value = double.fields.setdefault(name, Double(born=double.born))
    if isinstance(value, Callback) and not double.is_mock:
        return Callback(lambda given: value.respond(given._replace(positional=[double, *given.positional])))
    return value


def set_attribute(machine: Machine, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Instance):
        _set_on_instance(machine, owner, name, value)
    elif isinstance(owner, Double):
        machine.set_field(owner, owner.fields, name, value)
    elif isinstance(owner, Ref):
        machine.variables[symbol_of(owner).child(name)] = UNKNOWN
        forget(value)
    else:
        forget(value)
        machine.record.attributes.add(name)  # It may be a property.
        for instance in machine.instances if owner is not PLAIN else ():
            instance.fields[name] = join(instance.fields[name], value) if name in instance.fields else UNKNOWN


def _set_on_instance(machine: Machine, instance: Instance, name: str, value: Value) -> None:
    member = machine.program.member(instance.cls, name)
    if member and machine.program.function(member, is_setter=True):
        machine.leave_unfollowed(member)
        forget(instance)
    elif machine.program.member(instance.cls, "__setattr__"):
        forget(instance)
    else:
        if member and not isinstance(machine.program.initial_value(member), Constant | None):
            machine.record.loose.add(member)  # It may be a descriptor.
        machine.set_field(instance, instance.fields, name, value)
