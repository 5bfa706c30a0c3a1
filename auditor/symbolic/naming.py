"""Give production code one name on both sides of a patch, so that following a rename changes no term."""

from collections.abc import Mapping, Set
from functools import cached_property

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.normalise.call_arguments import ArgumentSpelling, Parameters, parameters_of
from auditor.symbolic.normalise.fakes import renamed_members
from auditor.symbolic.terms import AttributeTerm, Ref, Term
from auditor.syntax.tree import Node, Str


class Naming:
    """Everything goes by its name at head."""

    def __init__(self, base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> None:
        self.base = base
        self._head = head
        self._changed = changed
        self.renames = renames
        self._old_symbols = {new: old for old, new in renames.items()}
        self._renamed_attributes = {old.name: new.name for old, new in renames.items() if "." in old.qualname}
        self._spellings: dict[tuple[Symbol, bool], ArgumentSpelling] = {}

    def symbol(self, symbol: Symbol) -> Symbol:
        """What a symbol is called at head, after any rename or move."""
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
        match self._new_homes.get(symbol.qualname):
            case [home]:
                return Symbol(home, symbol.qualname)
        return symbol

    def attribute(self, name: str) -> str:
        """What an attribute of a production class is called at head."""
        return self._renamed_attributes.get(name, name)

    def member(self, name: str) -> str:
        """What an attribute of one of the test code's own classes is called at head."""
        return self._renamed_members.get(name) or self.attribute(name)

    def is_renamed(self, term: Node) -> bool:
        """Whether a term names something that the base called otherwise."""
        if type(term) is Ref:
            outermost, _, _ = term.qualname.partition(".")
            return any(Symbol(term.path, name) in self._old_symbols for name in (term.qualname, outermost))
        return type(term) is AttributeTerm and term.name in self._renamed_attributes.values()

    def other_side(self, project: Project) -> Project:
        return self._head if project is self.base else self.base

    def kind(self, symbol: Symbol) -> str | None:
        return self._head.kind(symbol) or self.base.kind(symbol)

    def method(self, cls: Symbol, name: str) -> Symbol | None:
        if self._head.kind(cls) != "class":
            return None
        return self._head.member(cls, name)

    def text(self, literal: Str) -> Str:
        """A string of the base, with the paths of moved data files brought up to date."""
        text = f"/{literal.value}/"
        for old, new in self.moved_paths.items():
            text = text.replace(f"/{old}/", f"/{new}/")
        return Str(text.removeprefix("/").removesuffix("/"))

    def arguments(self, symbol: Symbol, is_bound: bool, args: list[Term], keywords: dict[str, Term]) -> None:
        """Respell a call's arguments in place, by the signature at head."""
        if (symbol, is_bound) not in self._spellings:
            self._spellings[symbol, is_bound] = ArgumentSpelling(*self.parameters(symbol, is_bound))
        self._spellings[symbol, is_bound].apply(args, keywords)

    def parameters(self, symbol: Symbol, is_bound: bool) -> tuple[Parameters, Parameters]:
        """Those that a caller fills, on the base and at head."""
        before = parameters_of(self.base, self._old_symbols.get(symbol, symbol), is_bound)
        return before, parameters_of(self._head, symbol, is_bound)

    @cached_property
    def moved_paths(self) -> dict[str, str]:
        """The parts of a path that changed, for each data file that moved with its content intact."""
        before, after = self.base.tree.files, self._head.tree.files
        data_files = sorted(path for path in self._changed if not path.endswith(".py"))
        added_by_content = {after[path]: path for path in data_files if path not in before}
        moved = [path for path in data_files if path not in after and before[path] in added_by_content]
        return dict(_differing_parts(path, added_by_content[before[path]]) for path in moved)

    @cached_property
    def _renamed_members(self) -> dict[str, str]:
        return renamed_members(self.base, self._head, self._changed)

    @cached_property
    def _new_homes(self) -> dict[str, list[str]]:
        """The production files in which each name is newly defined."""
        homes: dict[str, list[str]] = {}
        for path in sorted(self._changed):
            if not path.endswith(".py") or path not in self._head.tree.files or self._head.role(path) == "test":
                continue
            for name in self._head.module(path).bindings:
                symbol = Symbol(path, name)
                if self._head.kind(symbol) != "import" and self.base.kind(symbol) in (None, "import"):
                    homes.setdefault(name, []).append(path)
        return homes

    @cached_property
    def _moved_modules(self) -> dict[Symbol, Symbol]:
        moves = [(old.path, new.path) for old, new in self.renames.items() if old.path not in self._head.tree.files]
        return {Symbol(old, ""): Symbol(new, "") for old, new in sorted(moves)}


def _differing_parts(old_path: str, new_path: str) -> tuple[str, str]:
    """Two paths without the parts that they start or end with alike. At least one part of each is left."""
    old, new = old_path.split("/"), new_path.split("/")
    for end in (0, -1):
        while len(old) > 1 and len(new) > 1 and old[end] == new[end]:
            del old[end], new[end]
    return "/".join(old), "/".join(new)
