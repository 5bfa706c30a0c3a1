"""The changed statements of a whole patch."""

from collections.abc import Iterator, Mapping

from auditor.changes.behaviour import Behaviour
from auditor.changes.comparison import Change
from auditor.changes.model import ChangedStatement, Condition
from auditor.changes.statements.additions import Additions
from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.attribute_renames import renamed_attributes
from auditor.changes.statements.bounds import shifting_bounds
from auditor.changes.statements.deletions import is_called_by_name, is_missed
from auditor.changes.statements.edited_parts import path_to_edit
from auditor.changes.statements.error_paths import ErrorPaths
from auditor.changes.statements.forms import GlobalName, Side
from auditor.changes.statements.loosening import Loosening
from auditor.changes.statements.message_constants import is_message_constant
from auditor.changes.statements.moves import Moves
from auditor.changes.statements.new_paths import NewPaths
from auditor.changes.statements.removals import Removals
from auditor.changes.statements.restatements import Restatements
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.changes.statements.units import Unit
from auditor.changes.statements.value_edits import altered_in_moving, alters_an_entry
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Assign, ExprStatement, For, Name, Raise, While
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node


def changed_statements(
    base: Project, head: Project, changes: Mapping[Symbol, Change], renames: Mapping[Symbol, Symbol]
) -> list[ChangedStatement]:
    """The statements that need evidence, by file and line."""
    lister = _Lister(base, head, changes, renames)
    found = [statement for symbol, change in changes.items() for statement in lister.of(symbol, change)]
    return sorted(found, key=lambda each: (each.path, each.change == "deleted", each.line, each.name))


class _Lister:
    def __init__(
        self, base: Project, head: Project, changes: Mapping[Symbol, Change], renames: Mapping[Symbol, Symbol]
    ) -> None:
        self._base, self._head, self._renames = base, head, renames
        before, after = Side(base, renames), Side(head, {})
        code = [symbol for symbol in changes if symbol.path.endswith(".py") and symbol not in renames]
        self._edits = _edits_of(code, before, after)
        if attributes := renamed_attributes(self._edits.values()):
            before = Side(base, renames, attributes)
            self._edits = _edits_of(code, before, after)
        self._moves = Moves(self._edits, [symbol for symbol in code if changes[symbol] == "deleted"])
        self._additions = Additions(before, after, self._edits)

    def of(self, symbol: Symbol, change: Change) -> Iterator[ChangedStatement]:
        if not symbol.path.endswith(".py"):
            if change != "deleted":
                yield ChangedStatement(symbol=symbol, change=change, kind="data", path=symbol.path, line=0, end_line=0)
        elif symbol in self._edits and change == "deleted":
            yield from self._of_deleted(symbol)
        elif symbol in self._edits and not is_message_constant(self._edits[symbol]):
            edit = self._edits[symbol]
            found = [*self._at_head(edit), *self._headers(edit), *self._removed(edit)]
            if change == "added" and not edit.new.units and edit.new.headers and self._takes_over(symbol):
                found.append(_whole(self._head, symbol, change))
            yield from found or self._changed_indirectly(edit, change)

    def _takes_over(self, symbol: Symbol) -> bool:
        """Whether a new method matters even with nothing in it, by taking the place of an inherited one."""
        return self._base.kind(symbol.parent) == "class" and is_called_by_name(self._head, symbol)

    def _at_head(self, edit: SymbolEdit) -> Iterator[ChangedStatement]:
        alignment, symbol, moves = edit.alignment, edit.new.symbol, self._moves
        restatements = Restatements(edit, moves.replaced(symbol), moves.new_helpers(symbol), moves.in_helpers(symbol))
        new_paths = NewPaths(edit, restatements, moves.all_left, self._additions.is_dormant(symbol))
        loosened = Loosening(alignment, moves.in_helpers(symbol, alignment.arrived))
        error_paths, arrived = ErrorPaths(edit.new), set(alignment.arrived)
        shifting = shifting_bounds(alignment)
        values_only = edit.values_only or self._additions.overrides_only_values(symbol)
        replaced = moves.replaced_units(symbol)
        altered = altered_in_moving(edit.new, replaced, moves.all_arrived) if not edit.old.headers else []
        for unit in alignment.new:
            origin = alignment.origins.get(unit)
            is_loosened = unit in loosened
            if origin and not (alignment.is_edited(unit) or alignment.is_displaced(unit) or is_loosened):
                continue
            if not origin and _marks_a_dead_end(unit, alignment):
                continue
            paths = new_paths.of(unit)
            if not origin and not paths and moves.has_moved_to(symbol, unit):
                continue
            yield ChangedStatement(
                symbol=symbol,
                change="changed" if origin else "added",
                kind=unit.kind,
                path=symbol.path,
                line=unit.lines.first,
                end_line=unit.lines.last,
                name=unit.name,
                base_path=edit.old.symbol.path if origin else None,
                base_line=origin.lines.first if origin else None,
                values_only=values_only or unit in altered or alters_an_entry(unit.form, replaced),
                node=unit.node,
                conditions=path_to_edit(unit, origin),
                errors=error_paths.errors_at(unit) if unit in arrived else frozenset(),
                new_paths=paths,
                is_restatement=not paths and unit in restatements,
                is_loosened=is_loosened,
                shifts_bound=unit in shifting,
                discards_result=_discards_result(unit, alignment),
                is_unread=not origin and self._additions.sets_unread_attribute(symbol, unit),
            )

    def _headers(self, edit: SymbolEdit) -> Iterator[ChangedStatement]:
        symbol = edit.new.symbol
        for old, new in edit.changed_headers():
            yield ChangedStatement(
                symbol=symbol,
                change="changed",
                kind="statement",
                path=symbol.path,
                line=new.lines.first,
                end_line=new.lines.last,
                base_path=edit.old.symbol.path,
                base_line=old.lines.first,
                alters_calls=old.is_async != new.is_async,
            )

    def _removed(self, edit: SymbolEdit) -> Iterator[ChangedStatement]:
        symbol = edit.new.symbol
        moved = self._moves.in_helpers(symbol)
        removed = [unit for unit in edit.alignment.removed if not moved.holds(unit.form)]
        arrived = self._moves.in_helpers(symbol, edit.alignment.arrived)
        for unit in Removals(edit, removed, arrived, self._moves.extracted(symbol)).unreplaced() if removed else ():
            yield ChangedStatement(
                symbol=symbol,
                change="deleted",
                kind=unit.kind,
                path=edit.old.symbol.path,
                line=unit.lines.first,
                end_line=unit.lines.last,
                node=unit.node,
                conditions=unit.position.conditions,
            )

    def _of_deleted(self, symbol: Symbol) -> Iterator[ChangedStatement]:
        if is_missed(self._base, self._head, symbol):
            yield _whole(self._base, symbol, "deleted")

    def _changed_indirectly(self, edit: SymbolEdit, change: Change) -> Iterator[ChangedStatement]:
        """For a symbol whose code is the same. It has another name, or is a module that imports something else."""
        old, new = edit.old.symbol, edit.new.symbol
        if Behaviour(self._base, self._renames, is_base=True).of(old) != Behaviour(self._head, self._renames).of(new):
            return  # Its code does differ, in a way that needs no evidence.
        if new.qualname:
            yield _whole(self._head, new, change)
        elif added := _import_only_in(self._head, self._base, new.path):
            yield _whole(self._head, new, "added", added)
        elif removed := _import_only_in(self._base, self._head, new.path):
            yield _whole(self._base, new, "deleted", removed)
        else:  # An exported name now leads to it.
            yield _whole(self._head, new, change)


def _edits_of(symbols: list[Symbol], base: Side, head: Side) -> dict[Symbol, SymbolEdit]:
    return {symbol: SymbolEdit(base, head, base.own_name(symbol), symbol) for symbol in symbols}


def _marks_a_dead_end(unit: Unit, alignment: Alignment) -> bool:
    """Whether it is the `else: raise AssertionError` of a new loop, which says that the loop always breaks."""
    match unit.form, unit.position.header:
        case Raise(exception=GlobalName(name="AssertionError")), Unit(form=For() | While()) as loop:
            return loop not in alignment.origins and Condition(loop.node, holds=False) in unit.position.conditions
    return False


def _discards_result(unit: Unit, alignment: Alignment) -> bool:
    match unit.form:
        case Assign(targets=(Name() as local,)):
            return not any(local in walk(other.form) for other in alignment.new if other is not unit)
    return isinstance(unit.form, ExprStatement)


def _whole(project: Project, symbol: Symbol, change: Change, part: Node | None = None) -> ChangedStatement:
    """One statement that stands for a symbol: its header, or a part of it."""
    line = project.store.source_map(project.tree.files[symbol.path]).line(symbol.qualname, part)
    return ChangedStatement(symbol=symbol, change=change, kind="statement", path=symbol.path, line=line, end_line=line)


def _import_only_in(project: Project, other: Project, path: str) -> Node | None:
    others = {each.node for each in other.module(path).ordered if each.kind == "import"}
    own = (each.node for each in project.module(path).ordered if each.kind == "import")
    return next((statement for statement in own if statement not in others), None)
