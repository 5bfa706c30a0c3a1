"""Methods and attributes that a patch takes from a class while other code still asks for them."""

import io
import re
from collections.abc import Container, Iterator, Mapping
from functools import cache
from pathlib import Path

from auditor.changes.dangling.losses import Losses, stored_attributes
from auditor.changes.dangling.model import REMOVED, UNDEFINED, Dangling
from auditor.changes.dangling.receivers import class_of, is_super
from auditor.changes.dangling.sites import Piece
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder, is_private
from auditor.syntax.nodes import Assign, Attribute, Call, Expr, Name
from auditor.syntax.queries import dotted, final_name
from auditor.syntax.tree import Node, Str
from auditor.syntax.words import words_in

_COMMON_TYPES = (str, bytes, list, dict, set, int, float, Path, io.TextIOWrapper, re.Match, re.Pattern, Exception)
_COMMON_NAMES = frozenset(name for kind in _COMMON_TYPES for name in dir(kind))
# Objects from many libraries have these.
_COMMON_VERBS = frozenset(
    {"call", "cancel", "commit", "connect", "create", "data", "delete", "execute", "fetch", "load", "parse", "post"}
    | {"put", "render", "request", "reset", "result", "run", "save", "send", "set", "start", "stop", "text", "value"}
    | {"submit", "wait"}
)
_TEMPLATES = (".html", ".jinja", ".jinja2", ".j2")
_TEMPLATE_EXPRESSION = re.compile(r"\{[{%][^{}]*[}%]\}").findall
_PLAIN_BASES = ("typing.", "typing_extensions.", "abc.", "enum.", "builtins.")
_SETS_UNSEEN = frozenset({"setattr", "__setattr__", "__dict__", "__slots__"})


class LostMembers:
    def __init__(self, base: Project, head: Project, losses: Losses, renames: Mapping[Symbol, Symbol]) -> None:
        self._base, self._head, self._losses, self._renames = base, head, losses, renames
        self._origins = {new: old for old, new in renames.items()}
        self._providers = cache(self._find_providers)

    def needed_by(self, piece: Piece) -> Iterator[Dangling]:
        yield from self._never_defined(piece)
        if piece.words.isdisjoint(self._losses.members):
            return
        yield from self._orphaned_override(piece)
        for written, statement, is_tried in piece.sites:
            node = _as_attribute(written)
            if node is None or node.name not in self._losses.members or is_dunder(node.name):
                continue
            if "hasattr" in piece.words or (isinstance(statement, Assign) and node in statement.targets):
                continue
            cls = class_of(self._head, piece, node.value)
            owner = self._lost_by(cls, node) if cls else self._matched_by_name(piece, node)
            if owner:
                certain = cls is not None and node is written and not is_tried and self._is_closed(cls, node.name)
                needs = self._base.dotted_name(owner.child(node.name))
                yield Dangling(piece.symbol, needs, REMOVED, certain, statement, node.name)

    def needed_by_templates(self) -> Iterator[Dangling]:
        names = [name for name in self._losses.members if name not in _COMMON_NAMES and not is_private(name)]
        templates = [path for path in self._head.tree.files if path.endswith(_TEMPLATES)] if names else []
        for path in templates:
            expressions = " ".join(_TEMPLATE_EXPRESSION(self._head.text(path)))
            if not any(name in expressions for name in names) or self._head.role(path) != "production":
                continue
            for name in names:
                receivers = re.findall(rf"(\w+)\.{re.escape(name)}\b", expressions) if name in expressions else []
                owners = (self._likely_owner(name, receiver, ()) for receiver in receivers)
                if owner := next(filter(None, owners), None):
                    yield Dangling(
                        Symbol(path, ""), self._base.dotted_name(owner.child(name)), REMOVED, False, name=name
                    )

    def _never_defined(self, piece: Piece) -> Iterator[Dangling]:
        """New calls of a method on `self` that no class has. A mixin may get one from a library's class."""
        cls, head = piece.holder, self._head
        is_edited = self._base.tree.files.get(cls.path) != head.tree.files[cls.path]
        if not is_edited or not cls.qualname or "Mixin" in cls.name or "hasattr" in piece.words:
            return
        unheard_of = set(piece.uses.own) - self._base.module(cls.path).words
        for name in sorted(name for name in unheard_of if not is_dunder(name) and not head.member(cls, name)):
            method = Attribute(Name("self"), name)
            call = next(
                (site for site in piece.sites if isinstance(site.node, Call) and site.node.function == method), None
            )
            if call is None or head.external_bases(cls) or head.member(cls, "__getattr__"):
                continue
            if class_of(head, piece, method.value) == cls and self._is_closed(cls, name):
                yield Dangling(piece.symbol, head.dotted_name(cls.child(name)), UNDEFINED, False, call.statement)

    def _orphaned_override(self, piece: Piece) -> Iterator[Dangling]:
        """A method that keeps its name while the one that it overrode gets another."""
        method = piece.symbol
        if piece.function is None or not piece.holder.qualname or not self._base.kind(method):
            return
        for owner in self._base.ancestors(piece.holder):
            overridden = owner.child(method.name)
            successor = self._renames.get(overridden)
            if successor is None or self._head.kind(piece.holder.child(successor.name)):
                continue
            if not any(self._head.kind(each.child(method.name)) for each in self._head.ancestors(piece.holder)):
                cause = f"the patch renames to {successor.name}, so it overrides nothing"
                yield Dangling(method, self._base.dotted_name(overridden), cause, False)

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
        if not is_super(node.value) and any(cls in self._head.mro(each) for each in providers if each.qualname):
            return None
        return owner

    def _matched_by_name(self, piece: Piece, node: Attribute) -> Symbol | None:
        """The class that lost the member, if nothing else has one by that name and the use looks like one of it."""
        name, path = node.name, piece.symbol.path
        of_unknown_objects = (*piece.uses.attributes, *piece.uses.own, *piece.outer_uses.attributes)
        if name not in of_unknown_objects and not self._is_variable(path, node.value):
            return None
        return self._likely_owner(name, final_name(node.value), self._head.module(path).words)

    def _likely_owner(self, name: str, receiver: str, nearby_words: Container[str]) -> Symbol | None:
        if name in _COMMON_NAMES or self._providers(name):
            return None
        receiver = receiver.replace("_", "").lower()
        for owner in self._losses.members[name]:
            heir = self._renames.get(owner, owner)
            if self._head.kind(heir) != "class" or self._may_inherit(owner, name):
                continue
            is_named_alike = len(receiver) > 2 and receiver in heir.name.lower()
            is_distinctive = "_" in name or (owner.child(name) in self._renames and name not in _COMMON_VERBS)
            if is_distinctive or is_named_alike or heir.name in nearby_words:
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
        for path in self._head.spelling([name], "production"):
            for each in self._head.module(path).definitions_spelling([name]):
                holder = Symbol(path, each.qualname).parent
                is_member = each.name == name and bool(holder.qualname)
                if is_member or (name in words_in(each.meaning) and name in stored_attributes([each])):
                    found.add(holder)
        return found


def _as_attribute(node: Node) -> Attribute | None:
    match node:
        case Call(function=Name(id="getattr"), args=(value, Str(value=name), *_)):
            return Attribute(value, name)
    return node if isinstance(node, Attribute) else None
