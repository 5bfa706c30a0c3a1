"""Methods and attributes that a patch takes from a class while other code still asks for them."""

import io
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from auditor.changes.dangling.losses import Losses, stored_attributes
from auditor.changes.dangling.model import REMOVED, Dangling
from auditor.changes.dangling.sites import Piece
from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import UNBOUND, Symbol, is_dunder, is_private
from auditor.syntax.nodes import Assign, Attribute, Call, ClassDef, Expr, Name
from auditor.syntax.queries import dotted, final_name
from auditor.syntax.tree import Node
from auditor.syntax.words import words_in

_COMMON_TYPES = (str, bytes, list, dict, set, int, float, Path, io.TextIOWrapper, re.Match, re.Pattern, Exception)
_COMMON_NAMES = frozenset(name for kind in _COMMON_TYPES for name in dir(kind))
_PLAIN_BASES = ("typing.", "typing_extensions.", "abc.", "enum.", "builtins.")
_SETS_UNSEEN = frozenset({"setattr", "__setattr__", "__dict__", "__slots__"})


class LostMembers:
    def __init__(self, base: Project, head: Project, losses: Losses, renames: Mapping[Symbol, Symbol]) -> None:
        self._base, self._head, self._losses, self._renames = base, head, losses, renames
        self._origins = {new: old for old, new in renames.items()}
        self._providers = cache(self._find_providers)

    def needed_by(self, piece: Piece) -> Iterator[Dangling]:
        if piece.words.isdisjoint(self._losses.members):
            return
        for node, statement, is_tried in piece.sites:
            if not isinstance(node, Attribute) or node.name not in self._losses.members or is_dunder(node.name):
                continue
            if "hasattr" in piece.words or (isinstance(statement, Assign) and node in statement.targets):
                continue
            cls = self._class_of(piece, node.value)
            owner = self._lost_by(cls, node) if cls else self._matched_by_name(piece, node)
            if owner:
                certain = cls is not None and not is_tried and self._is_closed(cls, node.name)
                needs = self._base.dotted_name(owner.child(node.name))
                yield Dangling(piece.symbol, needs, REMOVED, certain, statement, node.name)

    def _class_of(self, piece: Piece, value: Expr) -> Symbol | None:
        """The class that an expression is, or is plainly an instance of."""
        function = piece.function
        if function and piece.holder.qualname and not any(isinstance(each.node, ClassDef) for each in piece.sites):
            is_static = "staticmethod" in map(final_name, function.decorators)
            receivers = [] if is_static else [Name(each.name) for each in function.parameters[:1]]
            if value in receivers or _is_super(value):
                return piece.holder
        if function and isinstance(value, Name):
            annotations = [each.value for each in function.annotations if each.name == value.id]
            statements = (site.node for site in piece.sites)
            values = [each.value for each in statements if isinstance(each, Assign) and value in each.targets]
            match annotations, values:
                case ([declared], []) | ([], [Call() as declared]):
                    value = declared
                case _ if values or value.id in (each.name for each in function.parameters):
                    return None
        return self._class_named(piece.symbol.path, value, follows_variable=True)

    def _class_named(self, path: str, value: Expr, follows_variable: bool = False) -> Symbol | None:
        chain = dotted(value.function if isinstance(value, Call) else value)
        symbol, _, rest = self._head.resolve(path, chain) if chain else UNBOUND
        definition = self._head.definition(symbol) if symbol and symbol.qualname and not rest else None
        if symbol is None or definition is None:
            return None
        if follows_variable and not isinstance(value, Call) and (held := assigned(definition)):
            return self._class_named(symbol.path, held)
        return symbol if definition.kind == "class" else None

    def _lost_by(self, cls: Symbol, node: Attribute) -> Symbol | None:
        """The class on the base that gave `cls` the member, if none gives it now."""
        name, old = node.name, self._origins.get(cls, cls)
        lineage = [old, *self._base.ancestors(old)]
        owner = next((each for each in self._losses.members[name] if each in lineage), None)
        if owner is None or self._may_inherit(owner, name) or self._head.member(cls, "__getattr__"):
            return None
        providers = self._providers(name)
        if not providers.isdisjoint(self._head.ancestors(cls)):
            return None
        if not _is_super(node.value) and any(cls in self._head.mro(each) for each in providers if each.qualname):
            return None
        return owner

    def _matched_by_name(self, piece: Piece, node: Attribute) -> Symbol | None:
        """The class that lost the member, if nothing else has one by that name and the use looks like one of it."""
        name, path = node.name, piece.symbol.path
        if name in _COMMON_NAMES or self._providers(name):
            return None
        of_unknown_objects = (*piece.uses.attributes, *piece.uses.own, *piece.outer_uses.attributes)
        if name not in of_unknown_objects and not self._is_variable(path, node.value):
            return None
        receiver = final_name(node.value).replace("_", "").lower()
        for owner in self._losses.members[name]:
            heir = self._renames.get(owner, owner)
            if self._head.kind(heir) != "class" or self._may_inherit(owner, name):
                continue
            is_named_alike = len(receiver) > 2 and receiver in heir.name.lower()
            if "_" in name or is_named_alike or heir.name in self._head.module(path).words:
                return owner
        return None

    def _is_variable(self, path: str, value: Expr) -> bool:
        symbol, _, _ = self._head.resolve(path, dotted(value) or ("",))
        return symbol is not None and self._head.kind(symbol) == "variable"

    def _may_inherit(self, owner: Symbol, name: str) -> bool:
        """Whether the member may have overridden one in a library's class, which then answers in its place."""
        heir = self._renames.get(owner, owner)
        bases = self._head.external_bases(heir)
        if name in _COMMON_NAMES and bases:
            return True
        is_own = (
            is_private(name) or owner.child(name) in self._renames or self._base.kind(owner.child(name)) == "variable"
        )
        return not is_own and not all(base.startswith(_PLAIN_BASES) for base in bases)

    def _is_closed(self, cls: Symbol, name: str) -> bool:
        """Whether nothing but the class's own code could give it the member."""
        if self._providers(name) or not all(base.startswith(_PLAIN_BASES) for base in self._head.external_bases(cls)):
            return False
        statements = tuple(each.node for at in (cls, *self._head.ancestors(cls)) for each in self._head.bindings(at))
        return words_in(statements).isdisjoint(_SETS_UNSEEN)

    def _find_providers(self, name: str) -> set[Symbol]:
        """The classes that define or set an attribute at head, and the modules whose other code sets it."""
        found = set()
        for path in self._head.modules("production"):
            module = self._head.module(path)
            for each in module.definitions() if name in module.words else ():
                holder = Symbol(path, each.qualname).parent
                is_member = each.name == name and bool(holder.qualname)
                if is_member or (name in words_in(each.meaning) and name in stored_attributes([each])):
                    found.add(holder)
        return found


def _is_super(value: Node) -> bool:
    return isinstance(value, Call) and value.function == Name("super")
