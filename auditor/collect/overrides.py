"""The `__test__` attribute, which makes pytest collect or ignore an object whatever it is called."""

from auditor.project.bindings import assigned, in_force
from auditor.syntax.module import Scope
from auditor.syntax.nodes import Assign, Attribute, Expr
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Constant

Names = tuple[str, ...]  # of the classes around an object, then its own


def is_switched_off(flag: Expr | None) -> bool:
    return isinstance(flag, Constant) and not flag.value


def module_flag(module: Scope) -> Expr | None:
    """The value of a module's own `__test__`."""
    definition = in_force(module.bindings.get("__test__", []))
    return assigned(definition) if definition else None


def assigned_flags(scope: Scope, prefix: Names = ()) -> dict[Names, Expr]:
    """What `name.__test__ = value` statements assign, here and in nested classes."""
    flags = {}
    for statement, _ in scope.statements():
        if type(statement) is not Assign:
            continue
        for target in statement.targets:
            if type(target) is Attribute and target.name == "__test__" and (names := dotted(target.value)):
                flags[prefix + names] = statement.value
    for definition in scope.ordered:
        if definition.members is not None:
            flags |= assigned_flags(definition.members, (*prefix, definition.name))
    return flags
