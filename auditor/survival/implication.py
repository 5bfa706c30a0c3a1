"""Whether one claim is at least as strong as another. False means only that this can't be shown."""

from msgspec.structs import replace

from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.implied_bounds import implies_approx, implies_bound
from auditor.survival.implied_text import implies_containment
from auditor.survival.implied_types import implies_expectation, implies_instance, is_about_bool
from auditor.survival.implied_values import follows_from_value, is_presupposed
from auditor.symbolic.terms import Approx, BoolTerm, CompareTerm, Expectation, Ref, Term
from auditor.syntax.tree import FALSE, TRUE, AnyConstant


def implies(strong: Term, weak: Term, project: Project) -> bool:
    if strong == weak:
        return True
    if type(strong) is CompareTerm and (value := _constant_value(strong.right, project)):
        return implies(replace(strong, right=value), weak, project)
    if type(strong) is BoolTerm:
        enough = all if strong.op == "or" else any
        return enough(implies(part, weak, project) for part in strong.values)
    if type(weak) is BoolTerm:
        enough = any if weak.op == "or" else all
        return enough(implies(strong, part, project) for part in weak.values)
    if isinstance(strong, Expectation):
        return implies_expectation(strong, weak, project)
    if _equality_for_identity(strong, weak):
        return is_about_bool(weak, project)
    if type(weak) is Approx:
        return implies_approx(strong, weak)
    return (
        follows_from_value(strong, weak)
        or is_presupposed(strong, weak)
        or implies_bound(strong, weak)
        or implies_containment(strong, weak)
        or implies_instance(strong, weak, project)
    )


def _equality_for_identity(strong: Term, weak: Term) -> bool:
    """`x == True` in place of `x is True` also admits 1."""
    is_identity = type(weak) is CompareTerm and weak.op == "is" and weak.right in (TRUE, FALSE)
    return is_identity and strong == replace(weak, op="==")


def _constant_value(term: Term, project: Project) -> AnyConstant | None:
    """The literal that a module-level production constant holds at head."""
    if type(term) is not Ref or "." in term.qualname:
        return None
    match project.definitions(Symbol(term.path, term.qualname)):
        case [only] if only.kind == "variable":
            value = assigned(only)
            return value if isinstance(value, AnyConstant) else None
    return None
