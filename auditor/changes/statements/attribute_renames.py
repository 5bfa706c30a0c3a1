"""Private attributes of instances that a patch renames. They are no symbols, so only their statements show it."""

from collections.abc import Iterable

from auditor.changes.statements.equivalence import difference
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.project.symbol import is_private
from auditor.syntax.nodes import Assign, Attribute, Name

_SELF = Name("self")


def renamed_attributes(edits: Iterable[SymbolEdit]) -> dict[str, str]:
    """The new name of each one that a method sets as it did before."""
    renames = {}
    for edit in edits:
        for new, old in edit.alignment.origins.items():
            if isinstance(new.form, Assign) and new.form != old.form:
                match difference(old.form, new.form):
                    case Attribute() as was, Attribute() as now if now in new.form.targets:
                        if was.value == now.value == _SELF and _is_rename(edit, was.name, now.name):
                            renames[was.name] = now.name
    return renames


def _is_rename(edit: SymbolEdit, was: str, now: str) -> bool:
    """The new name must have been free, and nothing may be left that uses the old one."""
    base, head = edit.old.side.project, edit.new.side.project
    return is_private(was) and not base.spelling([now], "production") and not head.spelling([was], "production")
