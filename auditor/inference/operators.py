"""Truth, operators, subscripts and iteration, on values that may be only partly known."""

from auditor.inference.imitations import pure
from auditor.inference.literals import as_term, from_term
from auditor.inference.machine import Machine
from auditor.inference.values import (
    PLAIN,
    Arguments,
    Double,
    Foreign,
    Immutable,
    Instance,
    Items,
    Key,
    Method,
    Table,
    Unknown,
    Value,
    contents,
    forget,
    symbol_of,
)
from auditor.reach.protocols import ARITHMETIC
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import External, Ref
from auditor.syntax.three_valued import any_true, negation
from auditor.syntax.tree import NONE, Constant, Int, Singleton, Str

_METHODS = {sign: f"__{name}__" for name, sign in ARITHMETIC.items()}
_METHODS |= {"==": "__eq__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}
_NEGATIONS = {"!=": "==", "is not": "is", "not in": "in"}


def special(machine: Machine, value: Value, name: str, *args: Value) -> Value | None:
    """The result of a special method that one of the project's classes defines."""
    if isinstance(value, Instance) and (member := machine.program.member(value.cls, name)):
        return machine.call(Method(member, value), Arguments.of(*args))
    return None


def truth(machine: Machine, value: Value) -> bool | None:
    if isinstance(value, (Constant, Immutable)):
        return bool(value.value)
    if isinstance(value, (Items, Table)):
        inside = contents(value)
        return None if inside is None else bool(inside)
    if isinstance(value, Instance):
        if answer := special(machine, value, "__bool__") or special(machine, value, "__len__"):
            return bool(answer.value) if isinstance(answer, Constant) else None
        return None if machine.program.library_bases(value.cls) else True
    if isinstance(value, Ref) and machine.program.is_enum(symbol_of(value).parent):
        return None
    return None if isinstance(value, (Unknown, External, Foreign)) else True


def boolean(answer: bool | None) -> Value:
    return PLAIN if answer is None else Singleton(answer)


def unary(machine: Machine, op: str, operand: Value) -> Value:
    if op == "not":
        return boolean(negation(truth(machine, operand)))
    term = as_term(operand)
    return (term and from_term(folding.unary(op, term))) or machine.unknown(operand)


def binary(machine: Machine, op: str, left: Value, right: Value) -> Value:
    if result := special(machine, left, _METHODS[op], right) or pure.operate(machine, op, left, right):
        return result
    if op in ("/", "//", "%") and isinstance(left, Int) and right == Int(0):
        raise machine.throw(Foreign("ZeroDivisionError"))
    if op == "+" and isinstance(left, Items) and isinstance(right, Items):
        are_known = left.members is not None and right.members is not None
        joined = [*(left.members or ()), *(right.members or ())]
        return Items(left.kind, joined if are_known and len(joined) <= folding.MAX_ITEMS else None)
    if op == "|" and isinstance(left, (Ref, External)) and isinstance(right, (Ref, External)):
        return machine.unknown()
    first, second = as_term(left), as_term(right)
    return (first and second and from_term(folding.binary(op, first, second))) or machine.unknown(left, right)


def compare(machine: Machine, op: str, left: Value, right: Value) -> Value:
    if op in _NEGATIONS:
        return unary(machine, "not", compare(machine, _NEGATIONS[op], left, right))
    if op == "is":
        return boolean(_are_identical(left, right))
    if op == "in":
        return special(machine, right, "__contains__", left) or boolean(_contains(machine, right, left))
    if result := special(machine, left, _METHODS[op], right) or pure.operate(machine, op, left, right):
        return result
    if op == "==":
        return boolean(are_equal(machine, left, right))
    return _folded_comparison(op, left, right) or machine.unknown(left, right)


def are_equal(machine: Machine, left: Value, right: Value) -> bool | None:
    if folded := _folded_comparison("==", left, right):
        return truth(machine, folded)
    if isinstance(left, Ref) and isinstance(right, Ref):
        return left == right
    return _are_identical(left, right) if NONE in (left, right) else None


def _folded_comparison(op: str, left: Value, right: Value) -> Value | None:
    first, second = as_term(left), as_term(right)
    return from_term(folding.compare(op, first, second)) if first and second else None


def _are_identical(left: Value, right: Value) -> bool | None:
    if isinstance(left, (Unknown, External)) or isinstance(right, (Unknown, External)):
        return True if isinstance(left, External) and left == right else None
    if isinstance(left, (Singleton, Ref)) or isinstance(right, (Singleton, Ref)):
        return left == right
    if isinstance(left, (Instance, Double, Foreign)) or isinstance(right, (Instance, Double, Foreign)):
        return left is right
    return None


def _contains(machine: Machine, whole: Value, part: Value) -> bool | None:
    if isinstance(whole, (Items, Table)) and (members := members_of(whole)) is not None:
        answers = [are_equal(machine, part, member) for member in members]
        return any_true(answers)
    folded = _folded_comparison("in", part, whole)
    return truth(machine, folded or machine.unknown())


def members_of(value: Value) -> list[Value] | None:
    """What iterating over a builtin container gives."""
    if isinstance(value, Items):
        return None if value.members is None else list(value.members)
    if isinstance(value, Table):
        return None if value.entries is None else list(value.entries)
    if isinstance(value, Str) and len(value.value) <= folding.MAX_ITEMS:
        return list(map(Str, value.value))
    return None


def iterate(machine: Machine, value: Value) -> list[Value] | None:
    members = members_of(special(machine, value, "__iter__") or value)
    if members is None:
        machine.doubts += 1
    return members


def index(machine: Machine, owner: Value, key: Value) -> Value:
    if result := special(machine, owner, "__getitem__", key):
        return result
    if isinstance(owner, Immutable):  # a match
        return machine.call(pure.attribute(machine, owner, "group"), Arguments.of(key))
    if isinstance(owner, Table) and owner.entries is not None and isinstance(key, Key):
        if key in owner.entries:
            return owner.entries[key]
        if _contains(machine, owner, key) is False and owner.factory:
            made = machine.call(owner.factory, Arguments.of())
            set_item(machine, owner, key, made)
            return made
        if _contains(machine, owner, key) is False:
            raise machine.throw(Foreign("KeyError"))
    elif isinstance(key, Int) and (members := members_of(owner)) is not None:
        if -len(members) <= key.value < len(members):
            return members[key.value]
        raise machine.throw(Foreign("IndexError"))
    return some_part_of(machine, owner)


def some_part_of(machine: Machine, container: Value) -> Value:
    """Any of its items, which may be changed without that being seen."""
    result = machine.unknown(container)
    for each in (contents(container) or ()) if isinstance(container, (Items, Table)) else ():
        forget(each)
    return result


def sliced(machine: Machine, owner: Value, bounds: list[Value]) -> Value:
    numbers = [each.value if isinstance(each, Int) else None for each in bounds]
    if all(isinstance(each, Int) or each == NONE for each in bounds) and numbers[-1] != 0:
        if isinstance(owner, Str):
            return Str(owner.value[slice(*numbers)])
        if isinstance(owner, Items) and owner.members is not None:
            return Items(owner.kind, owner.members[slice(*numbers)])
    return some_part_of(machine, owner)


def set_item(machine: Machine, owner: Value, key: Value, value: Value) -> None:
    if special(machine, owner, "__setitem__", key, value):
        return
    if isinstance(owner, Table) and owner.entries is not None and machine.can_overwrite(owner) and isinstance(key, Key):
        owner.entries[key] = value
    else:
        machine.stored(Arguments.of(owner, value))
