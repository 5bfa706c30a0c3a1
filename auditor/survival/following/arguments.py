"""Two versions of a call into production code, set side by side by parameter."""

from collections.abc import Callable

from auditor.survival.following.interface import SignatureChange
from auditor.survival.following.supplies import Supplies
from auditor.symbolic.condensing import expand
from auditor.symbolic.normalise.call_arguments import Parameters, positional_names
from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import CallTerm, Term
from auditor.syntax.tree import Constant


def follow_signature(
    old: CallTerm, new: CallTerm, change: SignatureChange, same: Callable[[Term, Term], bool], supplies: Supplies
) -> bool:
    """Whether the arguments differ only as the new signature calls for, or as is needed to keep an old default."""
    old_names, new_names = ({each.name for each in side} for side in (change.before, change.after))
    if _reorders(change):
        return False
    before, after = _by_parameter(old, change.before), _by_parameter(new, change.after)
    if not all(same(before[name], after[name]) for name in before.keys() & after.keys()):
        return False
    if not (old_names - new_names).issuperset(before.keys() - after.keys()):
        return False
    dropped = [value for name, value in before.items() if name not in after]
    added = {name: value for name, value in after.items() if name not in before}
    required = {each.name for each in change.after if each.default is None} - old_names
    for name, value in added.items():
        takes_over = name not in old_names and any(same(each, value) or _are_objects(each, value) for each in dropped)
        is_needed = name in required or (name not in old_names and supplies.is_new_setting(name, value))
        if not (is_needed or takes_over or (name, value) in change.old_defaults):
            return False
    # Where one parameter takes another's place, the inputs must be the same.
    inputs = {value for value in dropped if isinstance(value, Constant)}
    return not added or inputs.issubset(subterms(tuple(added.values())))


def _are_objects(old: Term, new: Term) -> bool:
    """As where one collaborator is passed in place of another. A switch would be a literal."""
    return not isinstance(old, Constant) and type(expand(new)) is CallTerm


def _reorders(change: SignatureChange) -> bool:
    """Then a term doesn't tell which argument is which, since both sides' keywords are put in the order at head."""
    before, after = positional_names(change.before), positional_names(change.after)
    return [name for name in before if name in after] != [name for name in after if name in before]


def _by_parameter(call: CallTerm, parameters: Parameters) -> dict[str, Term]:
    """An argument that fits no parameter goes by its position."""
    given = {each.name or "**": each.value for each in call.keywords}
    free = iter([name for name in positional_names(parameters) if name not in given])
    return given | {next(free, str(position)): value for position, value in enumerate(call.args)}
