"""Calls that fitted a function before the patch changed its parameters, and no longer do."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.changes.dangling.model import Dangling
from auditor.changes.dangling.receivers import class_of, is_super
from auditor.changes.dangling.sites import Piece
from auditor.changes.signatures import Signature, signature_of
from auditor.project.bindings import are_same
from auditor.project.decorators import decorator_name
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Attribute, Call, ClassDef, Starred
from auditor.syntax.queries import dotted, final_name
from auditor.syntax.words import words_in

_KEEP_SIGNATURE = frozenset({"staticmethod", "classmethod", "dataclass", "cache", "lru_cache", "contextmanager"})


class _Edit(NamedTuple):
    old: Signature
    new: Signature


class ChangedParameters:
    def __init__(self, base: Project, head: Project, paths: Iterable[str]) -> None:
        self._head = head
        self._edits: dict[Symbol, _Edit] = {}
        for path in paths:
            for definition in head.module(path).definitions():
                symbol = Symbol(path, definition.qualname)
                if definition.kind == "class" or _is_edited_function(base, head, symbol, definition):
                    old, new = _as_called(base, symbol), _as_called(head, symbol)
                    if old and new and old.parameters != new.parameters:
                        self._edits[symbol] = _Edit(old, new)
        self.names = {symbol.parent.name if symbol.name == "__init__" else symbol.name for symbol in self._edits}

    def broken_in(self, piece: Piece) -> Iterator[Dangling]:
        if piece.words.isdisjoint(self.names):
            return
        for node, statement, is_tried in piece.sites:
            if isinstance(node, Call) and final_name(node.function) in self.names:
                callee = self._callee(piece, node)
                edit = self._edits.get(callee) if callee else None
                if callee and edit and not _misfit(edit.old, node) and (misfit := _misfit(edit.new, node)):
                    needs = f"the old parameters of {self._head.dotted_name(callee)}"
                    yield Dangling(piece.symbol, needs, f"the patch changes: {misfit}", not is_tried, statement)

    def _callee(self, piece: Piece, call: Call) -> Symbol | None:
        chain = dotted(call.function)
        if isinstance(call.function, Attribute) and not is_super(call.function.value):
            cls = class_of(self._head, piece, call.function.value)
            # Called on the class itself, a method is given `self` among its arguments.
            if cls and final_name(call.function.value) != cls.name:
                return self._head.member(cls, call.function.name)
        if chain is None or not any(
            each[: len(chain)] == chain for each in (*piece.uses.names, *piece.outer_uses.names)
        ):
            return None  # It starts at a local name.
        symbol, _, rest = self._head.resolve(piece.symbol.path, chain)
        if symbol is None or rest:
            return None
        if self._head.kind(symbol) == "class":
            return self._head.member(symbol, "__init__") or symbol
        is_unbound_method = symbol.parent.qualname and not any(each.decorators for each in self._head.bindings(symbol))
        return None if is_unbound_method else symbol


def _is_edited_function(base: Project, head: Project, symbol: Symbol, definition: Definition) -> bool:
    return definition.kind == "function" and not are_same(base.bindings(symbol), head.bindings(symbol))


def _as_called(project: Project, symbol: Symbol) -> Signature | None:
    """Its parameters without `self`. None where a decorator, a base class or a field's options may alter them."""
    bindings = project.bindings(symbol)
    if len(bindings) != 1:
        return None
    (definition,) = bindings
    decorators = set(map(decorator_name, definition.decorators))
    signature = signature_of(project, symbol) if decorators <= _KEEP_SIGNATURE else None
    if signature is None:
        return None
    if isinstance(definition.node, ClassDef):
        has_options = not words_in(definition.node).isdisjoint(("init", "KW_ONLY", "kw_only"))
        return None if definition.node.bases or has_options else signature
    is_bound = symbol.parent.qualname and "staticmethod" not in decorators
    takes_self = is_bound and signature.parameters and signature.parameters[0].kind != "*"
    return Signature(signature.parameters[1:]) if takes_self else signature


def _misfit(signature: Signature, call: Call) -> str | None:
    given = [each.name for each in call.keywords]
    for name in filter(None, given):
        if name not in signature.names("either", "keyword") and not signature.names("**"):
            return f"there is no longer one called {name}"
    if any(isinstance(each, Starred) for each in call.args):
        return None
    positional = signature.names("positional", "either")
    if len(call.args) > len(positional) and not signature.names("*"):
        return f"it now takes only {len(positional)} by position"
    filled = {*positional[: len(call.args)], *given}
    for parameter in signature.parameters if None not in given else ():
        if parameter.default is None and parameter.kind not in ("*", "**") and parameter.name not in filled:
            return f"{parameter.name} is now required"
    return None
