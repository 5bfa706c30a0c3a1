"""Compares the production code in changed files, symbol by symbol."""

from collections.abc import Iterator, Mapping
from typing import Literal

from auditor.changes.behaviour import Behaviour, plainly_differs
from auditor.changes.renames import defined_in, stands_for
from auditor.project.bindings import are_same, is_dead
from auditor.project.mentions import mentioning
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol, is_dunder, is_private
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Module

Change = Literal["added", "changed", "deleted"]


def is_production(project: Project, path: str) -> bool:
    return path in project.tree.files and project.role(path) == "production"


class Comparison:
    def __init__(self, base: Project, head: Project, renames: Mapping[Symbol, Symbol]) -> None:
        self.base, self.head, self.renames = base, head, renames
        self.before, self.after = Behaviour(base, renames, is_base=True), Behaviour(head, renames)
        self.origins = {new: old for old, new in renames.items()}

    def changes(self, paths: list[str]) -> Iterator[tuple[Symbol, Change]]:
        for path in paths:
            was_there, is_there = is_production(self.base, path), is_production(self.head, path)
            suspects, rebound = self._suspects(path, was_there and is_there)
            for symbol in suspects:
                if change := self._change(symbol, was_there, is_there):
                    yield symbol, change
            if is_there:
                yield from self._import_effects(path, rebound)

    def _suspects(self, path: str, on_both_sides: bool) -> tuple[set[Symbol], set[str]]:
        """The symbols whose text or names differ, and the module-level names that are bound in another way."""
        everything = {Symbol(path, ""), *defined_in(self.base, [path]), *defined_in(self.head, [path])}
        old, new = self.base.module(path), self.head.module(path)
        rebound = {name for name in {*old.bindings, *new.bindings} if _origin(old, name) != _origin(new, name)}
        if "*" in rebound:
            sources = (side.module(file) for side in (self.base, self.head) for file in side.imports(path))
            rebound.update(name for source in sources for name in source.bindings)
        if not on_both_sides or "*" in rebound:
            return everything, rebound
        suspects = {symbol for symbol in everything if not symbol.qualname or self._is_rewritten(symbol)}
        return suspects | {Symbol(path, user.qualname) for user in mentioning(new, rebound)}, rebound

    def _is_rewritten(self, symbol: Symbol) -> bool:
        old, new = (side.bindings(symbol) for side in (self.base, self.head))
        return not are_same(old, new)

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
            return "added" if origin.name != symbol.name and self._is_called_by_name(origin, symbol.name) else None
        if not symbol.qualname and was_there and is_there:
            return "changed"
        if not after:
            return "changed" if is_there and self.head.kind(symbol) in ("function", "class") else "deleted"
        if before:
            return "changed"
        is_fresh = symbol.qualname and not symbol.parent.qualname and not self.base.kind(symbol)
        return None if is_fresh and stands_for(self.head, symbol) else "added"  # a new alias is a re-export

    def _is_called_by_name(self, old: Symbol, name: str) -> bool:
        """Whether a method's new name makes it take the place of something, so that renaming it is not harmless."""
        return is_dunder(name) or bool(old.parent.qualname and self.base.member(old.parent, name))

    def _still_works(self, old: Symbol) -> bool:
        if old.parent.qualname and old.parent in self.renames:
            return self._still_works(old.parent)
        return stands_for(self.head, old) == self.renames[old]

    def _import_effects(self, path: str, rebound: set[str]) -> Iterator[tuple[Symbol, Change]]:
        """What a changed import alters outside its own module's definitions."""
        if self._run_for_effect(self.base, path, rebound) != self._run_for_effect(self.head, path, rebound):
            yield Symbol(path, ""), "changed"
        for name in sorted(rebound - {"*"}):
            was, now = self.base.resolve(path, (name,)), self.head.resolve(path, (name,))
            if not _is_bound(was) or self.before.meaning(path, (name,)) == self.after.meaning(path, (name,)):
                continue
            if not _is_bound(now):
                if path.endswith("__init__.py") and was.symbol and was.symbol.path != path and not is_private(name):
                    yield Symbol(path, name), "deleted"
            elif self.head.kind(Symbol(path, name)) in ("import", None):
                yield from self._importers(name)
                yield from self._new_target(path, name, was, now)

    def _new_target(self, path: str, name: str, was: Resolved, now: Resolved) -> Iterator[tuple[Symbol, Change]]:
        """Old code that now answers to a name which `path` offers to others. If it is not ours, `path` itself."""
        was_defined_here = was.symbol is not None and was.symbol.path == path
        if was_defined_here or path.endswith("__init__.py") or not mentioning(self.base.module(path), {name}):
            if not now.symbol or now.rest or not is_production(self.head, now.symbol.path):
                yield Symbol(path, ""), "changed"
            elif now.symbol not in self.origins and (not now.symbol.qualname or self.base.kind(now.symbol)):
                yield now.symbol, "changed"

    def _importers(self, name: str) -> Iterator[tuple[Symbol, Change]]:
        """Unedited code in any file for which `name` now means something else."""
        for path in self.head.modules("production"):
            for user in mentioning(self.head.module(path), {name}):
                symbol = Symbol(path, user.qualname)
                if not self._is_rewritten(symbol) and self.before.of(symbol) != self.after.of(symbol):
                    yield symbol, "changed"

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


def _is_bound(meaning: Resolved) -> bool:
    return meaning.symbol is not None or not (meaning.external or "builtins.").startswith("builtins.")


def _origin(module: Module, name: str) -> list[object]:
    return [
        (found.node, found.conditions) if found.kind == "import" else None
        for found in module.bindings.get(name, ())
        if not is_dead(found.conditions)
    ]
