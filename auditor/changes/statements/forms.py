"""The form in which statements are compared: names stand for what they mean, and messages have no wording."""

from collections.abc import Mapping, Set
from functools import cache

from auditor.changes.canonical_code import NameMeanings
from auditor.changes.statements.messages import without_own_message, without_wording
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.nodes import Attribute, Call, Handler, Name, Parameter, TupleDisplay
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Constant, Node, children, map_children
from auditor.syntax.uses import Chain

_CATCH_ALL = ("Exception", "BaseException")
_ALIASES = dict.fromkeys(("builtins.IOError", "builtins.EnvironmentError", "socket.error"), "builtins.OSError")


class GlobalName(Node, frozen=True, tag="global name"):
    """A name from outside the function, as the same thing on both sides of the patch."""

    owner: str  # the module, class or object that has it
    name: str
    symbol: Symbol | None  # set if it is exactly one of the project's definitions; as at head, if it was renamed


class Side(NameMeanings):
    """One revision's code, in head's names."""

    def __init__(self, project: Project, renames: Mapping[Symbol, Symbol], attributes: Mapping[str, str] = {}) -> None:
        """`attributes` has the new name of each renamed attribute that is not a symbol."""
        super().__init__(project, renames, is_base=True)
        self._attributes.update(attributes)
        self.global_name = cache(self._global_name)
        self._origins = {new: old for old, new in renames.items()}

    def own_name(self, symbol: Symbol) -> Symbol:
        """What this revision calls a symbol of head's."""
        return self._origins.get(symbol, symbol)

    def parameters(self, function: Node) -> tuple[Parameter, ...]:
        """Empty unless the form names one of the project's functions."""
        symbol = function.symbol if isinstance(function, GlobalName) else None
        definition = self.project.definition(self.own_name(symbol)) if symbol else None
        return definition.function.parameters if definition and definition.function else ()

    def _global_name(self, path: str, chain: Chain) -> GlobalName:
        meanings = self.project.meanings(path, chain)
        spelled = "|".join(map(self._spell, meanings)) or ".".join(chain)
        owner, _, name = _ALIASES.get(spelled, spelled).rpartition(".")
        match meanings:
            case [Resolved(symbol=Symbol() as symbol, rest=())]:
                return GlobalName(owner, name, self.at_head(symbol))
        return GlobalName(owner, name, None)

    def _spell(self, meaning: Resolved) -> str:
        identity = self.identity(meaning)
        return identity if isinstance(identity, str) else ".".join(identity)


class FormMaker:
    """Gives the form of the code in one function, or in one module or class body."""

    def __init__(
        self,
        side: Side,
        path: str,
        local_names: Set[str],
        local_imports: Mapping[str, str],
        is_in_exception: bool = False,
    ) -> None:
        self._is_in_exception = is_in_exception
        self.side = side
        self.path = path
        self._local_names = local_names
        self._local_imports = local_imports  # the dotted name that each stands for

    def form(self, node: Node) -> Node:
        if isinstance(node, Constant):
            return node
        if isinstance(node, (Name, Attribute)):
            return self._reference(node)
        if self._is_in_exception:
            node = without_own_message(node)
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


def caught_by(handler: Handler) -> set[Node]:
    return set(handler.types.items) if isinstance(handler.types, TupleDisplay) else set(children(handler))


def catches_all(handler: Handler) -> bool:
    types = caught_by(handler)
    return not types or any(isinstance(each, GlobalName) and each.name in _CATCH_ALL for each in types)
