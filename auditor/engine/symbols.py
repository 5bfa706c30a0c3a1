"""The production symbols whose behaviour a patch may have changed."""

from collections.abc import Mapping, Set
from typing import Literal

from msgspec import Struct

from auditor.changes.comparison import Change, CodeComparison, is_production
from auditor.changes.renames import find_renames
from auditor.collect.same_settings import says_the_same
from auditor.project.inert import is_type_alias
from auditor.project.mentions import users_of
from auditor.project.project import Project
from auditor.project.symbol import Symbol

SymbolKind = Literal["function", "class", "variable", "module", "data"]


class ChangedSymbol(Struct, frozen=True):
    symbol: Symbol
    id: str
    change: Change
    kind: SymbolKind
    through: str | None = None  # the changed variable that it uses, where its own text is the same


def changed_symbols(
    base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol] | None = None
) -> list[ChangedSymbol]:
    """Code that was only moved or renamed appears under its old name, as deleted, unless that name still works."""
    paths = [path for path in sorted(changed) if is_production(base, path) or is_production(head, path)]
    code = [path for path in paths if path.endswith(".py") and not (base.module(path).error or head.module(path).error)]
    comparison = CodeComparison(base, head, find_renames(base, head, changed) if renames is None else renames)
    changes = dict(comparison.changes(code))
    causes = _users_of_variables(head, changes)
    changes |= dict.fromkeys(causes, "changed")
    changes |= _data_changes(base, head, [path for path in paths if not path.endswith(".py")])
    found = []
    for symbol, change in sorted(changes.items()):
        if change == "deleted" and symbol.parent.qualname and changes.get(symbol.parent) == "deleted":
            continue  # it went with its class
        project = base if change == "deleted" else head
        kind = kind_of(project, symbol)
        sides = (head,) if change == "added" else (base, head)
        if kind != "variable" or not all(is_type_alias(side, symbol) for side in sides):
            through = head.dotted_name(causes[symbol]) if symbol in causes else None
            found.append(ChangedSymbol(symbol, project.dotted_name(symbol), change, kind, through))
    return found


def kind_of(project: Project, symbol: Symbol) -> SymbolKind:
    if not symbol.qualname:
        return "module" if symbol.path.endswith(".py") else "data"
    kinds = [definition.kind for definition in project.bindings(symbol)]
    if "class" in kinds:
        return "class"
    return "function" if "function" in kinds else "variable"


def _users_of_variables(head: Project, changes: Mapping[Symbol, Change]) -> dict[Symbol, Symbol]:
    """Unedited code that reads a changed variable, directly or through other variables, with that variable."""
    pending = [
        each for each, change in sorted(changes.items()) if change == "changed" and head.kind(each) == "variable"
    ]
    causes: dict[Symbol, Symbol] = {}
    for variable in pending:
        for user in users_of(head, variable, head.spelling([variable.name], "production")):
            if user not in changes and user not in causes and head.bindings(user):
                causes[user] = causes.get(variable, variable)
                if head.kind(user) == "variable":
                    pending.append(user)
    return causes


def _data_changes(base: Project, head: Project, paths: list[str]) -> dict[Symbol, Change]:
    moved = {base.tree.files[path] for path in paths if path not in head.tree.files}
    changes: dict[Symbol, Change] = {}
    for path in paths:
        if path not in head.tree.files:
            changes[Symbol(path, "")] = "deleted"
        elif path not in base.tree.files:
            if head.tree.files[path] not in moved:
                changes[Symbol(path, "")] = "added"
        elif base.tree.files[path] != head.tree.files[path] and not says_the_same(base.tree, head.tree, path):
            changes[Symbol(path, "")] = "changed"
    return changes
