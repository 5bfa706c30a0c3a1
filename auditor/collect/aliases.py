"""Tests that are made by assignment, as in `test_b = test_a` and `test_a = decorate(test_a)`."""

from auditor.collect.classes import scope_of
from auditor.collect.lookups import Lookups
from auditor.project.bindings import assigned, in_force
from auditor.project.symbol import Symbol
from auditor.project.values import MAX_HOPS, Binding
from auditor.syntax.nodes import Attribute, Call
from auditor.syntax.queries import dotted


def follow_aliases(lookups: Lookups, binding: Binding) -> Binding:
    """The def or class behind a variable, or the last variable that can be followed."""
    for _ in range(MAX_HOPS):
        original = _aliased(lookups, binding)
        if original is None:
            break
        binding = original
    return binding


def state_machine_of(lookups: Lookups, binding: Binding) -> Symbol | None:
    """`CartMachine`, for Hypothesis's `TestCart = CartMachine.TestCase`."""
    match assigned(binding.definition):
        case Attribute(value=owner, name="TestCase"):
            machine = lookups.find(binding.symbol.path, owner)
            if machine and machine.definition.kind == "class":
                return machine.symbol
    return None


def _aliased(lookups: Lookups, binding: Binding) -> Binding | None:
    """What a variable is assigned, or what is passed to the one-argument call that it is assigned."""
    symbol, definition = binding
    value = assigned(definition)
    if isinstance(value, Call) and len(value.args) == 1:
        (value,) = value.args
    if value is None or (parts := dotted(value)) is None:
        return None
    siblings = scope_of(lookups, symbol).ordered
    earlier = siblings[: siblings.index(definition)]
    if local := in_force([each for each in earlier if (each.name,) == parts and each.kind != "import"]):
        return Binding(Symbol(symbol.path, local.qualname), local)
    return lookups.find(symbol.path, value)
