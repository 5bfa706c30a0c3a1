"""Give production code one name on both sides of a patch, so that following a rename changes no term."""

from collections.abc import Mapping, Set
from functools import cached_property

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.normalise.fakes import renamed_members
from auditor.syntax.nodes import LITERALS, Node, pack


class Naming:
    """Everything goes by its name at head."""

    def __init__(self, base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> None:
        self.base, self._head = base, head
        self._changed = changed
        self.renames = renames
        self._earlier = {new: old for old, new in renames.items()}
        self._attributes = {old.name: new.name for old, new in renames.items() if "." in old.qualname}
        self._signatures: dict[tuple[Symbol, bool], tuple[list[str], list[str], Node]] = {}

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

    def member(self, name: str) -> str:
        """For an attribute of one of the test code's own classes."""
        return self._members.get(name) or self.attribute(name)

    @cached_property
    def _members(self) -> dict[str, str]:
        return renamed_members(self.base, self._head, self._changed)

    def is_renamed(self, term: Node) -> bool:
        if term[0] == "ref":
            return Symbol(*term[1:]) in self._earlier or Symbol(term[1], term[2].partition(".")[0]) in self._earlier
        return term[0] == "attr" and term[2] in self._attributes.values()

    def other_side(self, project: Project) -> Project:
        return self._head if project is self.base else self.base

    def kind(self, symbol: Symbol) -> str | None:
        return self._head.kind(symbol) or self.base.kind(symbol)

    def method(self, cls: Symbol, name: str) -> Symbol | None:
        return self._head.member(cls, name) if self._head.kind(cls) == "class" else None

    def text(self, literal: Node) -> Node:
        """A string of the base, with the paths of moved data files brought up to date."""
        text = f"/{literal[1]}/"
        for old, new in self.moved_paths.items():
            text = text.replace(f"/{old}/", f"/{new}/")
        return ("str", text[1:-1])

    @cached_property
    def moved_paths(self) -> dict[str, str]:
        """The parts of a path that changed, for each data file that moved with its content intact."""
        before, after = self.base.tree.files, self._head.tree.files
        data = sorted(path for path in self._changed if not path.endswith(".py"))
        arrived = {after[path]: path for path in data if path not in before}
        moves = {}
        for path in data:
            if path not in after and before[path] in arrived:
                old, new = path.split("/"), arrived[before[path]].split("/")
                while len(old) > 1 and len(new) > 1 and (old[0] == new[0] or old[-1] == new[-1]):
                    old, new = (old[1:], new[1:]) if old[0] == new[0] else (old[:-1], new[:-1])
                moves["/".join(old)] = "/".join(new)
        return moves

    def arguments(self, symbol: Symbol, is_bound: bool, args: list[Node], keywords: dict[str, Node]) -> None:
        """Spell a call one way, by the signature at head: positional arguments first, and no literal default."""
        if (symbol, is_bound) not in self._signatures:
            sides = ((self.base, self._earlier.get(symbol, symbol)), (self._head, symbol))
            before, after = (_parameters(*side, is_bound) for side in sides)
            self._signatures[symbol, is_bound] = _positional(before), _positional(after), after
        old_names, names, parameters = self._signatures[symbol, is_bound]
        for old, new in zip(old_names, names, strict=False):
            if old in keywords and old not in names and new not in old_names:
                keywords[new] = keywords.pop(old)
        if any(each[0] == "star" for each in args):
            return
        defaults = {name: default for _, name, _, default in parameters if default and default[0] in LITERALS}
        for name in [name for name, value in keywords.items() if defaults.get(name) == value]:
            del keywords[name]
        while len(args) < len(names) and names[len(args)] in keywords:
            args.append(keywords.pop(names[len(args)]))
        while 0 < len(args) <= len(names) and defaults.get(names[len(args) - 1]) == args[-1]:
            args.pop()

    @cached_property
    def _new_homes(self) -> dict[str, list[str]]:
        """The production files in which each name is newly defined."""
        homes: dict[str, list[str]] = {}
        for path in sorted(self._changed):
            if path.endswith(".py") and path in self._head.tree.files and self._head.role(path) != "test":
                for name in self._head.module(path).bindings:
                    symbol = Symbol(path, name)
                    if self._head.kind(symbol) != "import" and self.base.kind(symbol) in (None, "import"):
                        homes.setdefault(name, []).append(path)
        return homes

    @cached_property
    def _moved_modules(self) -> dict[Symbol, Symbol]:
        moves = [(old.path, new.path) for old, new in self.renames.items() if old.path not in self._head.tree.files]
        return {Symbol(old, ""): Symbol(new, "") for old, new in sorted(moves)}


def _positional(parameters: Node) -> list[str]:
    return [name for _, name, kind, _ in parameters if kind in ("positional", "either")]


def _fields(project: Project, cls: Symbol) -> Node:
    """The parameters that a dataclass or named tuple gets from its fields."""
    ancestors = (each for each in reversed(project.mro(cls)) if not isinstance(each, str))
    bodies = (found.node[5] for each in ancestors for found in project.definitions(each) if found.kind == "class")
    fields = (each for body in bodies for each in body if each[0] == "field" and b"ClassVar" not in pack(each[2]))
    return tuple({each[1]: ("param", each[1][-1], "either", each[3]) for each in fields}.values())


def _parameters(project: Project, symbol: Symbol, is_bound: bool) -> Node:
    is_class = project.kind(symbol) == "class"
    function = project.member(symbol, "__init__") if is_class else symbol
    if function is None:
        return _fields(project, symbol)
    found = project.definitions(function) if (is_class or is_bound or "." not in symbol.qualname) else []
    if not found or found[-1].kind != "function":
        return ()
    has_self = is_class or (is_bound and ("name", "staticmethod") not in found[-1].decorators)
    return tuple(found[-1].node[2][has_self:])
