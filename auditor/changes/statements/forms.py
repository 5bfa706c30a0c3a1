"""The form in which statements are compared: names stand for what they mean, and messages have no wording."""

from collections.abc import Mapping, Set
from functools import cache

from auditor.changes.statements.messages import without_wording
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.nodes import Attribute, Call, Name
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Constant, Node, map_children


class GlobalName(Node, frozen=True, tag="global name"):
    """A name from outside the function, as the same thing on both sides of the patch."""

    owner: str  # the module, class or object that has it
    name: str
    symbol: Symbol | None  # set if it is exactly one of the project's definitions; as at head, if it was renamed


class Side:
    """One revision's code, in head's names."""

    def __init__(self, project: Project, renames: Mapping[Symbol, Symbol]) -> None:
        self.project = project
        self._renames = renames
        self.global_name = cache(self._global_name)
        self._origins = {new: old for old, new in renames.items()}
        self._attributes = {old.name: new.name for old, new in renames.items() if old.parent.qualname}

    def attribute(self, name: str) -> str:
        return self._attributes.get(name, name)

    def own_name(self, symbol: Symbol) -> Symbol:
        """What this revision calls a symbol of head's."""
        return self._origins.get(symbol, symbol)

    def _global_name(self, path: str, chain: tuple[str, ...]) -> GlobalName:
        meanings = self.project.meanings(path, chain)
        spelled = "|".join(map(self._spell, meanings)) or ".".join(chain)
        owner, _, name = spelled.rpartition(".")
        match meanings:
            case [Resolved(symbol=Symbol() as symbol, rest=())]:
                return GlobalName(owner, name, self._renames.get(symbol, symbol))
        return GlobalName(owner, name, None)

    def _spell(self, meaning: Resolved) -> str:
        if meaning.symbol is None:
            return (meaning.external or "").replace("typing_extensions.", "typing.")
        symbol = self._renames.get(meaning.symbol, meaning.symbol)
        return ".".join((symbol.path, symbol.qualname, *map(self.attribute, meaning.rest)))


class FormMaker:
    """Gives the form of the code in one function, or in one module or class body."""

    def __init__(self, side: Side, path: str, local_names: Set[str], local_imports: Mapping[str, str]) -> None:
        self.side = side
        self.path = path
        self._local_names = local_names
        self._local_imports = local_imports  # the dotted name that each stands for

    def form(self, node: Node) -> Node:
        if isinstance(node, Constant):
            return node
        if isinstance(node, (Name, Attribute)):
            return self._reference(node)
        form = map_children(without_wording(node), self.form)
        match form:
            case Call(function=GlobalName(owner="typing", name="cast"), args=(_, value)):
                return value
        return form

    def _reference(self, node: Name | Attribute) -> Node:
        if chain := dotted(node):
            start, *attributes = chain
            if start in self._local_imports:
                return self.side.global_name(self.path, (":" + self._local_imports[start], *attributes))
            if start not in self._local_names:
                return self.side.global_name(self.path, chain)
        if isinstance(node, Name):
            return node
        return map_children(Attribute(node.value, self.side.attribute(node.name)), self.form)


def with_locals_renamed(form: Node, names: Mapping[str, str]) -> Node:
    """`names` has the new name of each local that has one."""
    if isinstance(form, Name):
        return Name(names.get(form.id, form.id))
    return map_children(form, lambda part: with_locals_renamed(part, names))


def without_local_names(form: Node) -> Node:
    """A form that stays the same when its code moves to a function whose locals have other names."""
    if isinstance(form, Name):
        return Name("")
    return map_children(form, without_local_names)
