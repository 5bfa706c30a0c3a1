"""Which facts differ between two versions of a project."""

from typing import TYPE_CHECKING

from auditor.git.tree import Tree
from auditor.project.bindings import are_same, extends_path
from auditor.project.layout import file_name, folders_above, shapes_layout
from auditor.project.memo import ANY_FILE, FILE_LIST, DependencyKey, anywhere, binding, content
from auditor.project.roles import unsettled_by
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Node, dotted

if TYPE_CHECKING:
    from auditor.project.project import Project


def moves_code(old: Tree, new: Tree) -> bool:
    """Whether a file came or went that has a bearing on what an import finds."""
    return any(map(shapes_layout, old.files.keys() ^ new.files.keys()))


def changed_facts(old: "Project", new: "Project") -> set[DependencyKey] | None:
    """The names that may resolve differently, the symbols rewritten and the paths touched. None: assume all."""
    if old.options != new.options or not old.layout.searches_like(new.layout):
        return None
    changed = old.tree.changes(new.tree)
    facts = {ANY_FILE, *changed, *(binding(path, "") for path in old.tree.files.keys() ^ new.tree.files.keys())}
    modules = [path for path in changed if path.endswith(".py")]
    new.store.load(side.tree.files[path] for side in (old, new) for path in modules if path in side.tree.files)
    doubtful = unsettled_by(new, modules) if old.layout is new.layout else old.layout.python & new.layout.python
    if any(old.role(path) != new.role(path) for path in doubtful):
        return None
    for path in modules:
        before, after = old.module(path), new.module(path)
        if path not in old.tree.files or path not in new.tree.files:
            folders = (
                at for at in folders_above(path) if (at in old.layout.holds_code) != (at in new.layout.holds_code)
            )
            facts.update(map(file_name, (path.removesuffix(".py"), *folders)), [FILE_LIST])
        if _star_order(before) != _star_order(after) or extends_path(before) != extends_path(after):
            return None
        if before.body != after.body:
            facts.add(content(path, ""))
            _compare(Symbol(path, ""), before, after, facts)
    return facts


def _compare(holder: Symbol, before: Scope, after: Scope, facts: set[DependencyKey]) -> None:
    for name in before.bindings.keys() | after.bindings.keys():
        old, new = before.bindings.get(name, []), after.bindings.get(name, [])
        if are_same(old, new):
            continue
        symbol = holder.child(name)
        facts.add(content(*symbol))
        if [_shape(found) for found in old] != [_shape(found) for found in new]:
            facts.update([binding(*symbol)] if holder.qualname else [binding(*symbol), anywhere(name)])
        if any(found.kind == "class" for found in old + new):
            _compare(symbol, _members(old), _members(new), facts)
    if "__all__" in after.bindings and _calls(before) != _calls(after):  # such as `__all__.extend(...)`
        facts.update([binding(holder.path, "__all__"), anywhere("__all__")])


def _calls(scope: Scope) -> list[Node]:
    return [node for node in scope.body if node[0] == "expr"]


def _members(bindings: list[Definition]) -> Scope:
    scopes = [found.members for found in bindings if found.members]
    return scopes[0] if len(scopes) == 1 else Scope(tuple(node for scope in scopes for node in scope.body))


def _shape(found: Definition) -> object:
    """As much of a binding as resolving a name can depend on."""
    node = found.node
    if found.kind == "import" or found.name == "__all__":
        detail: object = node
    elif found.kind == "class":
        detail = node[2]
    else:
        is_alias = node[0] == "assign" and (node[2][0] == "index" or dotted(node[2]))
        detail = node[2] if is_alias else None
    return found.kind, found.conditions, detail


def _star_order(scope: Scope) -> object:
    """The star imports, each with the names bound before it, which it may hide."""
    if "*" not in scope.bindings:
        return []
    last = scope.ordered.index(scope.bindings["*"][-1])
    return [(b.node, b.conditions) if b.name == "*" else b.name for b in scope.ordered[: last + 1]]
