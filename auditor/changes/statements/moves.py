"""Where the code that left one changed symbol may have gone, and where the code that arrived may have come from."""

from collections.abc import Iterable, Iterator, Mapping

from auditor.changes.statements.code_pool import CodePool, Fragments
from auditor.changes.statements.forms import GlobalName
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.changes.statements.units import Unit
from auditor.project.spelling import sites_spelling
from auditor.project.symbol import Symbol, is_private
from auditor.syntax.nodes import Attribute, Call, Name, Return
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node

_MAX_HELPER_DEPTH = 3  # calls between a symbol and a helper that its code is taken to have moved to


class Moves:
    """A symbol's helpers are the changed symbols that its new code uses. It is a source of each of them.

    The only caller of a private function counts as one of that function's helpers.
    """

    def __init__(self, edits: Mapping[Symbol, SymbolEdit], deleted: Iterable[Symbol]) -> None:
        self._edits = edits
        self._arrived = {at: Fragments(edit.alignment.arrived, foreign=True) for at, edit in edits.items()}
        self._left = {at: Fragments(edit.alignment.left, foreign=True) for at, edit in edits.items()}
        self._deleted = Fragments(
            (unit for symbol in deleted for unit in edits[symbol].old.with_members()), foreign=True
        )
        self._by_name: dict[str, list[Symbol]] = {}
        for symbol in edits:
            self._by_name.setdefault(symbol.name, []).append(symbol)
        self._helpers = {symbol: self._find_helpers(symbol) for symbol in edits}
        self._sources: dict[Symbol, list[Symbol]] = {symbol: [] for symbol in edits}
        for symbol, helpers in self._helpers.items():
            for helper in helpers:
                self._sources[helper].append(symbol)
        self.all_arrived = CodePool((), list(self._arrived.values()))
        self.all_left = CodePool((), list(self._left.values()))

    def new_helpers(self, symbol: Symbol) -> set[str]:
        return {helper.name for helper in self._helpers[symbol] if not self._edits[helper].old.headers}

    def extracted(self, symbol: Symbol) -> set[str]:
        """The names of its new helpers that hold only what it has lost, word for word."""
        left, new = self._left[symbol].forms, self.new_helpers(symbol)
        helpers = (each for each in self._helpers[symbol] if each.name in new and self._arrived[each].forms)
        return {each.name for each in helpers if all(map(_returns_a_local, self._arrived[each].forms - left))}

    def in_helpers(self, symbol: Symbol, own: Iterable[Unit] = ()) -> CodePool:
        """The code that arrived in a symbol's helpers, with some of its own."""
        return CodePool(own, [self._arrived[helper] for helper in self._helpers[symbol]])

    def replaced(self, symbol: Symbol) -> CodePool:
        """The code that left a symbol or its sources, or that went with a deleted symbol."""
        return CodePool(self._edits[symbol].alignment.left, self._moved_out(symbol), list(self._arguments(symbol)))

    def replaced_units(self, symbol: Symbol) -> list[Unit]:
        return [unit for each in (symbol, *self._sources[symbol]) for unit in self._edits[each].alignment.left]

    def has_moved_to(self, symbol: Symbol, unit: Unit) -> bool:
        """Whether a helper's statement came to it word for word."""
        return bool(self._sources[symbol]) and any(unit.form in each.forms for each in self._moved_out(symbol))

    def _moved_out(self, symbol: Symbol) -> list[Fragments]:
        return [*(self._left[source] for source in self._sources[symbol]), self._deleted]

    def _arguments(self, helper: Symbol) -> Iterator[dict[Node, Node]]:
        """For each new call of a helper, what its parameters stand for."""
        parameters = self._edits[helper].new.positional
        for source in self._sources[helper]:
            for part in walk(tuple(unit.form for unit in self._edits[source].alignment.arrived)):
                match part:
                    case Call(function=GlobalName(name=name) | Attribute(name=name)) if name == helper.name:
                        yield dict(zip(map(Name, parameters), part.args, strict=False))

    def _find_helpers(self, symbol: Symbol) -> list[Symbol]:
        helpers: set[Symbol] = set()
        users = {symbol} if self._edits[symbol].old.units else set()
        for _ in range(_MAX_HELPER_DEPTH):
            names = {name for user in users for name in self._arrived[user].names}
            users = {each for name in names for each in self._by_name.get(name, ())} - helpers - {symbol}
            helpers |= users
        return sorted(helpers | self._only_caller(symbol))

    def _only_caller(self, symbol: Symbol) -> set[Symbol]:
        """Code can move up out of a private function unharmed, if just one other calls it."""
        edit = self._edits[symbol]
        if not (is_private(symbol.name) and edit.new.headers and edit.alignment.removed):
            return set()
        project = edit.new.side.project
        users = {
            Symbol(path, site.qualname)
            for path in project.spelling([symbol.name], "production")
            for site in sites_spelling(project.module(path), symbol.name)
        } - {symbol}
        return users & self._edits.keys() if len(users) == 1 else set()


def _returns_a_local(form: Node) -> bool:
    return isinstance(form, Return) and isinstance(form.value, Name)
