"""Calling one of the project's classes."""

from auditor.inference import names
from auditor.inference.machine import Machine
from auditor.inference.values import Arguments, Frame, Instance, Value
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call
from auditor.syntax.queries import final_name, keyword


def construct(machine: Machine, cls: Symbol, arguments: Arguments) -> Value:
    program = machine.program
    if program.is_enum(cls) and (member := _member_with_value(machine, cls, arguments)):
        return member
    if program.member(cls, "__new__") or program.is_enum(cls):
        machine.record.loose.add(cls)
        return machine.unfollowed(arguments)
    machine.record.made.add(cls)
    instance = Instance(cls)
    machine.instances.append(instance)
    if program.member(cls, "__init__"):
        machine.call(names.attribute(machine, instance, "__init__"), arguments)
    elif fields := program.fields(cls):
        instance.fields = dict(zip(fields, arguments.positional, strict=False)) | arguments.keywords
        instance.is_open = arguments.are_partial
        for name in fields if not instance.is_open else ():
            if name not in instance.fields and (default := _default_of_field(machine, cls, name)):
                instance.fields[name] = default
        machine.doubts += bool(program.library_bases(cls))  # The library may validate them.
    else:
        machine.unfollowed(arguments)
    for hook in ("__post_init__", "__attrs_post_init__"):
        if program.member(cls, hook):
            machine.call(names.attribute(machine, instance, hook), Arguments([], {}, are_partial=True))
    return instance


def _default_of_field(machine: Machine, cls: Symbol, name: str) -> Value | None:
    """For one that is declared by a call, such as `field(default_factory=list)`."""
    member = machine.program.member(cls, name)
    declared = machine.program.initial_value(member) if member else None
    if not member or not isinstance(declared, Call) or final_name(declared.function) != "field":
        return None
    machine.record.named.add(member)  # Later reads find the value on the instance.
    if factory := keyword(declared, "default_factory"):
        return machine.call(machine.evaluate(factory, Frame(member)), Arguments.of())
    default = keyword(declared, "default")
    return machine.evaluate(default, Frame(member)) if default else None


def _member_with_value(machine: Machine, enumeration: Symbol, arguments: Arguments) -> Value | None:
    definition = machine.project.definition(enumeration)
    if not definition or not definition.members or len(arguments.every) != 1:
        return None
    for name in definition.members.bindings:
        member = enumeration.child(name)
        if machine.program.initial_value(member) in arguments.every:
            return names.defined(machine, member)
    return None
