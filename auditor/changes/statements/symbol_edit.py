"""What a patch does to one symbol's statements, before code that moved between symbols is taken into account."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.equivalence import class_constants, temporaries
from auditor.changes.statements.facts import Fact
from auditor.changes.statements.forms import Side, with_locals_renamed
from auditor.changes.statements.symbol_code import Header, SymbolCode
from auditor.changes.statements.units import Branch, Position, Unit
from auditor.changes.statements.value_edits import changes_only_values, without_temporaries
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Keyword


class SymbolEdit:
    def __init__(self, base: Side, head: Side, old: Symbol, new: Symbol) -> None:
        self.old, self.new = SymbolCode(base, old), SymbolCode(head, new)
        self._renamed_locals = _renamed_locals(self.old, self.new)
        old_units = _Renamer(self._renamed_locals).units(self.old.units) if self._renamed_locals else self.old.units
        self.alignment = Alignment(old_units, self.new.units)
        old_names = [self._renamed_locals.get(name, name) for name in self.old.local_names]
        # The values that have a name on one side only.
        self.old_values = temporaries(old_units, self.new.local_names) | class_constants(base, new, old_units, head)
        self.new_values = temporaries(self.new.units, old_names) | class_constants(head, new, self.new.units, base)
        before = without_temporaries(old_units, self.old_values)
        after = without_temporaries(self.new.units, self.new_values) if before else []
        self.values_only = changes_only_values(base, head, before, after, self.new.local_names.keys() & old_names)

    def changed_headers(self) -> Iterator[tuple[Header, Header]]:
        """The definitions whose header now means something else to the code that already used them."""
        for old, new in zip(self.old.headers, self.new.headers, strict=False):
            order = [self._renamed_locals.get(name, name) for name in old.ordered]
            is_reordered = [name for name in order if name in new.ordered] != [
                name for name in new.ordered if name in order
            ]
            annotations = dict(old.annotations)
            is_retyped = any(annotations.get(name, form) != form for name, form in new.annotations)
            if is_reordered or is_retyped or (old.is_async, old.conditions) != (new.is_async, new.conditions):
                yield old, new


def _renamed_locals(old: SymbolCode, new: SymbolCode) -> dict[str, str]:
    """Pair each local that went with the one that came, if the statements that use it then agree more often."""
    gone = [name for name in old.local_names if name not in new.local_names]
    come = [name for name in new.local_names if name not in old.local_names]
    if not gone or not come:
        return {}
    wanted = Counter(unit.form for unit in new.units)

    def agreement(names: dict[str, str]) -> int:
        return (Counter(with_locals_renamed(unit.form, names) for unit in old.units) & wanted).total()

    in_order = dict(zip(gone, come, strict=False))
    unchanged = agreement({})
    return in_order if agreement(in_order) > unchanged else {}


class _Renamer:
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names
        self._done: dict[Unit, Unit] = {}

    def units(self, units: list[Unit]) -> list[Unit]:
        return [self._unit(unit) for unit in units]

    def _unit(self, unit: Unit) -> Unit:
        if unit not in self._done:
            form = with_locals_renamed(unit.form, self._names)
            name = self._names.get(unit.name, unit.name)
            if isinstance(form, Keyword):  # a parameter's default
                form = Keyword(name, form.value)
            self._done[unit] = replace(unit, form=form, name=name, position=self._position(unit.position))
        return self._done[unit]

    def _position(self, position: Position) -> Position:
        branches = [Branch(self._unit(branch.header), self._facts(branch.facts)) for branch in position.branches]
        return replace(position, facts=self._facts(position.facts), branches=tuple(branches))

    def _facts(self, facts: frozenset[Fact]) -> frozenset[Fact]:
        renamed = []
        for subject, holds in facts:
            if isinstance(subject, frozenset):
                renamed.append(Fact(self._facts(subject), holds))
            else:
                renamed.append(Fact(with_locals_renamed(subject, self._names), holds))
        return frozenset(renamed)
