"""Assignment."""

from auditor.inference import names, operators
from auditor.inference.machine import Machine
from auditor.inference.values import UNKNOWN, Foreign, Frame, Items, Value, forget
from auditor.syntax.nodes import Attribute, Display, Expr, Name, Starred, Subscript


def assign(machine: Machine, target: Expr, value: Value, frame: Frame) -> None:
    match target:
        case Name() if target.id in frame.shared:
            forget(value)
            scope = frame.outer
            while scope:
                scope.names |= {target.id: UNKNOWN} if target.id in scope.names else {}
                scope = scope.outer
        case Name():
            frame.names[target.id] = value
        case Attribute():
            names.set_attribute(machine, machine.evaluate(target.value, frame), target.name, value)
        case Subscript():
            owner = machine.evaluate(target.value, frame)
            operators.set_item(machine, owner, machine.evaluate(target.index, frame), value)
        case Starred():
            assign(machine, target.value, value, frame)
        case Display():
            for item, member in zip(target.items, _unpacked(machine, target, value), strict=True):
                assign(machine, item, member, frame)


def _unpacked(machine: Machine, target: Display, value: Value) -> list[Value]:
    members, count = operators.iterate(machine, value), len(target.items)
    if members is None:
        return [machine.unknown(value)] * count
    star = next((position for position, item in enumerate(target.items) if isinstance(item, Starred)), None)
    if star is not None and len(members) >= count - 1:
        end = len(members) - (count - star - 1)
        members[star:end] = [Items("list", members[star:end])]
    if len(members) != count:
        raise machine.throw(Foreign("ValueError"))
    return members
