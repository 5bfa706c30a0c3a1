"""The production symbols whose behaviour a patch may have changed."""

from collections.abc import Iterator, Mapping, Set
from typing import Literal

from msgspec import Struct

from auditor.graph.behaviour import Behaviour, plainly_differs
from auditor.graph.bindings import is_dead
from auditor.graph.mentions import mentioning, users_of
from auditor.graph.project import Project
from auditor.graph.renames import defined_in, find_renames, stands_for
from auditor.graph.symbol import Symbol
from auditor.source.module import Module
from auditor.source.uses import import_loaded

Change = Literal["added", "changed", "deleted"]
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
    paths = [path for path in sorted(changed) if _is_production(base, path) or _is_production(head, path)]
    code = [path for path in paths if path.endswith(".py") and not (base.module(path).error or head.module(path).error)]
    comparison = _Comparison(base, head, find_renames(base, head, changed) if renames is None else renames)
    changes = dict(comparison.changes(code))
    causes = _users_of_variables(head, changes)
    changes |= dict.fromkeys(causes, "changed")
    changes |= _data_changes(base, head, [path for path in paths if not path.endswith(".py")])
    found = []
    for symbol, change in sorted(changes.items()):
        project = base if change == "deleted" else head
        kind = kind_of(project, symbol)
        if kind != "variable" or not Behaviour(project).is_type_alias(symbol):
            through = head.dotted_name(causes[symbol]) if symbol in causes else None
            found.append(ChangedSymbol(symbol, project.dotted_name(symbol), change, kind, through))
    return found


def _is_production(project: Project, path: str) -> bool:
    return path in project.tree.files and project.role(path) == "production"


def kind_of(project: Project, symbol: Symbol) -> SymbolKind:
    if not symbol.qualname:
        return "module" if symbol.path.endswith(".py") else "data"
    kinds = [definition.kind for definition in project.bindings(symbol)]
    return "class" if "class" in kinds else "function" if "function" in kinds else "variable"


class _Comparison:
    def __init__(self, base: Project, head: Project, renames: Mapping[Symbol, Symbol]) -> None:
        self.base, self.head, self.renames = base, head, renames
        self.before, self.after = Behaviour(base, renames, is_base=True), Behaviour(head, renames)
        self.origins = {new: old for old, new in renames.items()}

    def changes(self, paths: list[str]) -> Iterator[tuple[Symbol, Change]]:
        for path in paths:
            was_there, is_there = _is_production(self.base, path), _is_production(self.head, path)
            suspects, rebound = self._suspects(path, was_there and is_there)
            for symbol in suspects:
                if change := self._change(symbol, was_there, is_there):
                    yield symbol, change
            if is_there:
                yield from ((symbol, "changed") for symbol in self._import_effects(path, rebound))

    def _suspects(self, path: str, on_both_sides: bool) -> tuple[set[Symbol], set[str]]:
        """The symbols whose text or names differ, and the module-level names that are bound in another way."""
        everything = {Symbol(path, ""), *defined_in(self.base, [path]), *defined_in(self.head, [path])}
        old, new = self.base.module(path), self.head.module(path)
        rebound = {name for name in {*old.bindings, *new.bindings} if _origin(old, name) != _origin(new, name)}
        if not on_both_sides or "*" in rebound:
            return everything, rebound
        suspects = {symbol for symbol in everything if not symbol.qualname or self._is_rewritten(symbol)}
        return suspects | {Symbol(path, user.qualname) for user in mentioning(new, rebound)}, rebound

    def _is_rewritten(self, symbol: Symbol) -> bool:
        old, new = (side.bindings(symbol) for side in (self.base, self.head))
        return len(old) != len(new) or any(
            a.conditions != b.conditions or (a.node is not b.node and a.node != b.node)
            for a, b in zip(old, new, strict=True)
        )

    def _change(self, symbol: Symbol, was_there: bool, is_there: bool) -> Change | None:
        origin = self.origins.get(symbol, symbol)
        if was_there and is_there and not self.renames and plainly_differs(self.base, self.head, symbol):
            return "changed"
        before = self.before.of(origin) if was_there or origin != symbol else []
        if symbol in self.renames:
            still_works = is_there and self._still_works(symbol)
            return "deleted" if before and not still_works else None
        after = self.after.of(symbol) if is_there else []
        if before == after:
            return None
        if not symbol.qualname and was_there and is_there:
            return "changed"
        if not after:
            return "changed" if is_there and self.head.kind(symbol) in ("function", "class") else "deleted"
        is_alias = not before and not symbol.parent.qualname and symbol.qualname and stands_for(self.head, symbol)
        return "changed" if before else None if is_alias else "added"

    def _still_works(self, old: Symbol) -> bool:
        if old.parent.qualname and old.parent in self.renames:
            return self._still_works(old.parent)
        return stands_for(self.head, old) == self.renames[old]

    def _import_effects(self, path: str, rebound: set[str]) -> Iterator[Symbol]:
        """What a changed import alters outside its own module's definitions."""
        if self._run_for_effect(self.base, path, rebound) != self._run_for_effect(self.head, path, rebound):
            yield Symbol(path, "")
        for name in rebound - {"*"}:
            was, now = self.base.resolve(path, (name,)), self.head.resolve(path, (name,))
            if (
                not was.symbol
                or was.symbol in self.renames
                or was == now
                or self.head.kind(Symbol(path, name)) != "import"
            ):
                continue
            # A name that others import from here now leads somewhere else.
            if now.symbol and not now.rest and _is_production(self.head, now.symbol.path):
                if path.endswith("__init__.py") or was.symbol.path == path:
                    yield now.symbol
            elif path.endswith("__init__.py") or was.symbol.path == path:
                yield Symbol(path, "")

    def _run_for_effect(self, project: Project, path: str, names: set[str]) -> set[Symbol]:
        """The repository's modules that `path` imports without using, and that do something when imported."""
        module = project.module(path)
        found = set()
        for definition in module.ordered:
            if definition.name in names and definition.kind == "import" and not is_dead(definition.conditions):
                loaded, _, rest = project.resolve_import(path, import_loaded(definition.node))
                if loaded and not loaded.qualname and not rest and not mentioning(module, {definition.name}):
                    inside = project.module(loaded.path)
                    if any(each.decorators for each in inside.ordered) or Behaviour(project).of(loaded):
                        found.add(self.renames.get(loaded, loaded))
        return found


def _origin(module: Module, name: str) -> list[object]:
    return [
        (found.node, found.conditions) if found.kind == "import" else None
        for found in module.bindings.get(name, ())
        if not is_dead(found.conditions)
    ]


def _users_of_variables(head: Project, changes: Mapping[Symbol, Change]) -> dict[Symbol, Symbol]:
    """Unedited code that reads a changed variable, directly or through other variables, with that variable."""
    pending = [
        each for each, change in sorted(changes.items()) if change == "changed" and head.kind(each) == "variable"
    ]
    paths = head.modules("production") if pending else []
    causes: dict[Symbol, Symbol] = {}
    for variable in pending:
        for user in users_of(head, variable, paths):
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
        elif base.tree.files[path] != head.tree.files[path]:
            changes[Symbol(path, "")] = "changed"
    return changes
