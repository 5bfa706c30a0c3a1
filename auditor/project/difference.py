"""Which dependencies of memoised answers differ between two revisions."""

from collections.abc import Iterator

from auditor.project.bindings import are_same, extends_path
from auditor.project.layout import file_name, folders_above
from auditor.project.memo import ANY_FILE, FILE_LIST, DependencyKey, anywhere, binding, content
from auditor.project.revision import Revision
from auditor.project.role_changes import doubtful_modules
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Assign, ClassDef, ExprStatement, Subscript
from auditor.syntax.queries import dotted


def changed_facts(old: Revision, new: Revision) -> set[DependencyKey] | None:
    """The names that may resolve differently, the symbols rewritten and the paths touched. None: assume all."""
    if old.settings != new.settings or not old.layout.searches_like(new.layout):
        return None
    paths = old.tree.changes(new.tree)
    added_or_deleted = old.tree.files.keys() ^ new.tree.files.keys()
    modules = [path for path in paths if path.endswith(".py")]
    new.store.load(side.tree.files[path] for side in (old, new) for path in modules if path in side.tree.files)
    if _changes_a_role(old, new, paths):
        return None
    changed = {ANY_FILE, *paths, *(binding(path, "") for path in added_or_deleted)}
    for path in modules:
        before, after = old.module(path), new.module(path)
        if _star_order(before) != _star_order(after) or extends_path(before) != extends_path(after):
            return None
        if path in added_or_deleted:
            changed.add(FILE_LIST)
            changed.update(_importable_names(old, new, path))
        if before.body != after.body:
            changed.add(content(path, ""))
            changed.update(_changes_in(Symbol(path, ""), before, after))
    return changed


def _changes_a_role(old: Revision, new: Revision, changed: frozenset[str]) -> bool:
    return any(old.role(path) != new.role(path) for path in doubtful_modules(old, new, changed))


def _importable_names(old: Revision, new: Revision, path: str) -> Iterator[str]:
    """The name of a module that came or went, and of each folder that came or went with it."""
    yield file_name(path.removesuffix(".py"))
    for folder in folders_above(path):
        if (folder in old.layout.holds_code) != (folder in new.layout.holds_code):
            yield file_name(folder)


def _changes_in(holder: Symbol, before: Scope, after: Scope) -> Iterator[DependencyKey]:
    for name in before.bindings.keys() | after.bindings.keys():
        old, new = before.bindings.get(name, []), after.bindings.get(name, [])
        if are_same(old, new):
            continue
        symbol = holder.child(name)
        yield content(*symbol)
        if list(map(_shape, old)) != list(map(_shape, new)):
            yield binding(*symbol)
            if not holder.qualname:
                yield anywhere(name)
        if any(definition.kind == "class" for definition in old + new):
            yield from _changes_in(symbol, _members(old), _members(new))
    if "__all__" in after.bindings and _calls(before) != _calls(after):  # such as `__all__.extend(...)`
        yield binding(holder.path, "__all__")
        yield anywhere("__all__")


def _calls(scope: Scope) -> list[ExprStatement]:
    return [statement for statement in scope.body if isinstance(statement, ExprStatement)]


def _members(bindings: list[Definition]) -> Scope:
    """The bodies of all the classes among some bindings, as one scope."""
    scopes = [definition.members for definition in bindings if definition.members]
    if len(scopes) == 1:
        return scopes[0]
    return Scope(tuple(statement for scope in scopes for statement in scope.body))


def _shape(definition: Definition) -> object:
    """As much of a binding as resolving a name can depend on."""
    node = definition.node
    detail: object = None
    if definition.kind == "import" or definition.name == "__all__":
        detail = node
    elif isinstance(node, ClassDef):
        detail = node.bases
    elif isinstance(node, Assign) and (isinstance(node.value, Subscript) or dotted(node.value)):  # an alias
        detail = node.value
    return definition.kind, definition.conditions, detail


def _star_order(scope: Scope) -> list[object]:
    """The star imports, among the names bound before them, which they may hide."""
    if "*" not in scope.bindings:
        return []
    last = scope.ordered.index(scope.bindings["*"][-1])
    return [(each.node, each.conditions) if each.name == "*" else each.name for each in scope.ordered[: last + 1]]
