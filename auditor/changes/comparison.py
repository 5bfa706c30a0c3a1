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
from auditor.syntax.nodes import Import, ImportFrom

Change = Literal["added", "changed", "deleted"]

_TYPING = ("typing.", "typing_extensions.")


def is_production(project: Project, path: str) -> bool:
    return path in project.tree.files and project.roles.is_audited(path)


class CodeComparison:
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
        names = old.bindings.keys() | new.bindings.keys()
        rebound = {name for name in names if _origin(old, name) != _origin(new, name)}
        if "*" in rebound:
            sources = (side.module(file) for side in (self.base, self.head) for file in side.imports(path))
            rebound.update(name for source in sources for name in source.bindings)
        if not on_both_sides or "*" in rebound:
            return everything, rebound
        suspects = {symbol for symbol in everything if not symbol.qualname or self._is_rewritten(symbol)}
        return suspects | {Symbol(path, user.qualname) for user in mentioning(new, rebound)}, rebound

    def _is_rewritten(self, symbol: Symbol) -> bool:
        return not are_same(self.base.bindings(symbol), self.head.bindings(symbol))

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
            is_renamed = origin.name != symbol.name
            return "added" if is_renamed and self._is_called_by_name(origin, symbol.name) else None
        is_edited_module = not symbol.qualname and was_there and is_there
        if is_edited_module or (before and after):
            return "changed"
        if not after:
            became_stub = is_there and self.head.kind(symbol) in ("function", "class")
            return "changed" if became_stub else "deleted"
        return None if self._is_new_reexport(symbol) else "added"

    def _is_new_reexport(self, symbol: Symbol) -> bool:
        """Whether it is a new module-level name that is only an alias of other code."""
        is_top_level = bool(symbol.qualname) and not symbol.parent.qualname
        return is_top_level and not self.base.kind(symbol) and stands_for(self.head, symbol) is not None

    def _is_called_by_name(self, old: Symbol, name: str) -> bool:
        """Whether a method's new name makes it take the place of something, so that renaming it is not harmless."""
        return is_dunder(name) or bool(old.parent.qualname and self.base.member(old.parent, name))

    def _still_works(self, old: Symbol) -> bool:
        """Whether the old name of renamed code still leads to it."""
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
                was_reexport = path.endswith("__init__.py") and was.symbol and was.symbol.path != path
                if was_reexport and not is_private(name):
                    yield Symbol(path, name), "deleted"
            elif self.head.kind(Symbol(path, name)) in ("import", None):
                yield from self._importers(name)
                if self._was_exported(path, name, was) and (target := self._new_target(path, now)):
                    yield target, "changed"

    def _was_exported(self, path: str, name: str, was: Resolved) -> bool:
        """Whether a name was in `path` for other modules' sake, and not just imported for its own use."""
        if (was.external or "").startswith(_TYPING):  # Annotations are not mentions, so these look unused.
            return False
        was_defined_here = was.symbol is not None and was.symbol.path == path
        return was_defined_here or path.endswith("__init__.py") or not mentioning(self.base.module(path), {name})

    def _new_target(self, path: str, now: Resolved) -> Symbol | None:
        """The older code that an exported name now leads to. If that is not production code, `path` stands in."""
        target = now.symbol
        if not target or now.rest or not is_production(self.head, target.path):
            return Symbol(path, "")
        existed = not target.qualname or self.base.kind(target)
        return target if existed and target not in self.origins else None

    def _importers(self, name: str) -> Iterator[tuple[Symbol, Change]]:
        """Unedited code in any file for which `name` now means something else."""
        for path in self.head.spelling([name], "production"):
            for user in mentioning(self.head.module(path), {name}):
                symbol = Symbol(path, user.qualname)
                if not self._is_rewritten(symbol) and self.before.of(symbol) != self.after.of(symbol):
                    yield symbol, "changed"

    def _run_for_effect(self, project: Project, path: str, names: set[str]) -> set[Symbol]:
        """The repository's modules that `path` imports without using, and that do something when imported."""
        module = project.module(path)
        found = set()
        for definition in module.ordered:
            statement = definition.node
            if definition.name not in names or not isinstance(statement, (Import, ImportFrom)):
                continue
            if is_dead(definition.conditions):
                continue
            loaded, _, rest = project.resolve_import(path, import_loaded(statement))
            if loaded is None or loaded.qualname or rest or mentioning(module, {definition.name}):
                continue
            if _acts_on_import(project, loaded):
                found.add(self.renames.get(loaded, loaded))
        return found


def _acts_on_import(project: Project, module: Symbol) -> bool:
    has_decorators = any(definition.decorators for definition in project.module(module.path).ordered)
    return has_decorators or bool(Behaviour(project).of(module))


def _is_bound(meaning: Resolved) -> bool:
    """Whether a module binds the name itself, as it doesn't a builtin."""
    if meaning.external:
        return not meaning.external.startswith("builtins.")
    return meaning.symbol is not None


def _origin(module: Module, name: str) -> list[object]:
    """Each binding of a name that can run: its import statement, or None for a definition of the module's own."""
    return [
        (found.node, found.conditions) if found.kind == "import" else None
        for found in module.bindings.get(name, ())
        if not is_dead(found.conditions)
    ]
