"""What class a value has."""

import builtins

from auditor.inference.machine import Machine
from auditor.inference.values import Foreign, Immutable, Instance, Items, Table, Value, symbol_of
from auditor.project.symbol import Symbol
from auditor.symbolic.terms import External, Ref
from auditor.syntax.three_valued import any_true
from auditor.syntax.tree import Constant

_BUILTIN_CLASSES = {name: value for name, value in vars(builtins).items() if isinstance(value, type)}
_LIBRARY_ERRORS = {"json.JSONDecodeError": "ValueError", "decimal.InvalidOperation": "ArithmeticError"}  # their bases


def is_instance(machine: Machine, value: Value, classes: Value) -> bool | None:
    """`isinstance`, or None if that can't be told."""
    if isinstance(classes, Items) and classes.members is not None:
        answers = [is_instance(machine, value, each) for each in classes.members]
        return any_true(answers)
    own = _class_of(machine, value)
    if own is None:
        return None
    lineage = machine.project.mro(own) if isinstance(own, Symbol) else [own]
    if isinstance(classes, Ref):
        cls = symbol_of(classes)
        is_structural = any(base.startswith(("abc.", "typing")) for base in machine.project.external_bases(cls))
        return cls in lineage or (None if is_structural else False)
    if not isinstance(classes, External):
        return None
    bases = [each.removeprefix("builtins.") for each in lineage if isinstance(each, str)]
    if isinstance(own, str) and own in _LIBRARY_ERRORS and classes.name in _BUILTIN_CLASSES:
        bases = [_LIBRARY_ERRORS[own]]
    if classes.name in (*bases, "object"):
        return True
    if classes.name in _BUILTIN_CLASSES and all(base in _BUILTIN_CLASSES for base in bases):
        return any(issubclass(_BUILTIN_CLASSES[base], _BUILTIN_CLASSES[classes.name]) for base in bases)
    if classes.name in _BUILTIN_CLASSES and (bases == ["NoneType"] or isinstance(value, Immutable)):
        return False
    return None


def catches(machine: Machine, classes: Value, error: Value) -> bool | None:
    if classes in (External("Exception"), External("BaseException")) and is_instance(machine, error, classes) is None:
        return True
    return is_instance(machine, error, classes)


def _class_of(machine: Machine, value: Value) -> Symbol | str | None:
    if isinstance(value, Immutable):
        return f"{type(value.value).__module__}.{type(value.value).__name__}"
    if isinstance(value, Constant):
        return type(value.value).__name__
    if isinstance(value, Items):
        return value.kind
    if isinstance(value, Table):
        return "dict"
    if isinstance(value, (Instance, Foreign)):
        return value.cls
    if isinstance(value, Ref) and machine.program.kind(symbol_of(value)) == "variable":  # an enumeration's member
        return symbol_of(value).parent
    return None
