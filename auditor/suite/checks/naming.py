"""Give production code one name on both sides of a patch, so that following a rename changes no term."""

from collections.abc import Mapping, Set
from functools import cached_property

from auditor.graph.project import Project
from auditor.graph.symbol import Symbol
from auditor.source.nodes import Node


class Naming:
    """Everything goes by its name at head."""

    def __init__(self, base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> None:
        self._base, self._head = base, head
        self._changed = changed
        self.renames = renames
        self._earlier = {new: old for old, new in renames.items()}
        self._attributes = {old.name: new.name for old, new in renames.items() if "." in old.qualname}

    def symbol(self, symbol: Symbol) -> Symbol:
        if symbol.path not in self._changed:
            return symbol
        if symbol in self.renames:
            return self.renames[symbol]
        if not symbol.qualname:
            return self._moved_modules.get(symbol, symbol)
        if symbol.parent.qualname:
            return self.symbol(symbol.parent).child(self.attribute(symbol.name))
        if self._head.kind(symbol) not in (None, "import"):
            return symbol
        homes = self._new_homes.get(symbol.qualname, ())
        return Symbol(homes[0], symbol.qualname) if len(homes) == 1 else symbol

    def attribute(self, name: str) -> str:
        return self._attributes.get(name, name)

    def is_renamed(self, term: Node) -> bool:
        if term[0] == "ref":
            return Symbol(*term[1:]) in self._earlier or Symbol(term[1], term[2].partition(".")[0]) in self._earlier
        return term[0] == "attr" and term[2] in self._attributes.values()

    def arguments(self, symbol: Symbol, args: list[Node], keywords: dict[str, Node]) -> None:
        """Turn keyword arguments into positional ones as far as the signature at head allows."""
        names = _positional_names(self._head, symbol)
        earlier = self._earlier.get(symbol, symbol)
        old_names = _positional_names(self._base, earlier) if earlier.path in self._changed else names
        for old, new in zip(old_names, names, strict=False):
            if old in keywords and old not in names and new not in old_names:
                keywords[new] = keywords.pop(old)
        if not any(each[0] == "star" for each in args):
            while len(args) < len(names) and names[len(args)] in keywords:
                args.append(keywords.pop(names[len(args)]))

    @cached_property
    def _new_homes(self) -> dict[str, list[str]]:
        """The production files in which each name is newly defined."""
        homes: dict[str, list[str]] = {}
        for path in sorted(self._changed):
            if path.endswith(".py") and path in self._head.tree.files and self._head.role(path) != "test":
                for name in self._head.module(path).bindings:
                    symbol = Symbol(path, name)
                    if self._head.kind(symbol) != "import" and self._base.kind(symbol) in (None, "import"):
                        homes.setdefault(name, []).append(path)
        return homes

    @cached_property
    def _moved_modules(self) -> dict[Symbol, Symbol]:
        moves = [(old.path, new.path) for old, new in self.renames.items() if old.path not in self._head.tree.files]
        return {Symbol(old, ""): Symbol(new, "") for old, new in sorted(moves)}


def _positional_names(project: Project, symbol: Symbol) -> list[str]:
    is_class = project.kind(symbol) == "class"
    function = project.member(symbol, "__init__") if is_class else symbol
    found = project.definitions(function) if function and (is_class or "." not in symbol.qualname) else []
    if not found or found[-1].kind != "function":
        return []
    return [name for _, name, kind, _ in found[-1].node[2] if kind in ("positional", "either")][is_class:]
