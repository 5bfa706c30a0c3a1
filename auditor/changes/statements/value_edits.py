"""Edits that change only values or operators. Such an edit is a mutation, and tests that pass either way missed it."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.equivalence import difference, inlined, outline, plainly, with_values
from auditor.changes.statements.facts import subjects_of
from auditor.changes.statements.forms import Side, without_local_names
from auditor.changes.statements.mutations import is_mutant
from auditor.changes.statements.symbol_code import SymbolCode
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import Assign, Attribute, BinaryOp, Call, Compare, Display, If, Name, Pair, Return
from auditor.syntax.queries import walk
from auditor.syntax.tree import Constant, Node


def changes_only_values(
    base: Side, head: Side, old: Sequence[Unit], new: Sequence[Unit], kept_locals: Set[str]
) -> bool:
    if [len(unit.position.branches) for unit in old] != [len(unit.position.branches) for unit in new]:
        return False
    edited = [(before.form, after.form) for before, after in zip(old, new, strict=True) if before.form != after.form]
    if not edited or _on_paths(old) == _on_paths(new):  # as when an `if` is turned round
        return False
    match edited:
        case [(before, after)] if _reads_another_local(before, after, kept_locals):
            return True
        case [(before, after)] if _reads_another_attribute(base, head, before, after):
            return True
    differs = False
    for before, after in edited:
        old_values, new_values = with_values(base, before), with_values(head, after)
        if not is_mutant(base, head, old_values, new_values) and not is_mutant(base, head, before, after):
            return False
        differs |= plainly(old_values) != plainly(new_values) and not _is_repacked(old_values, new_values)
    return differs


def without_temporaries(units: Sequence[Unit], values: Mapping[Node, Node]) -> list[Unit]:
    """The units with each name that only this side has replaced by its value, since naming a value is no edit."""
    others = [unit for unit in units if not (isinstance(unit.form, Assign) and unit.form.targets[0] in values)]
    return [dataclasses.replace(unit, form=inlined(unit.form, values)) for unit in others] if values else others


def alters_an_entry(form: Node, replaced: Iterable[Unit]) -> bool:
    """Whether a table gives another value for a key than the chain of `if`s that it replaces."""
    pairs = [part for part in walk(form) if isinstance(part, Pair) and isinstance(part.value, Constant)]
    entries = set(_entries_in(replaced)) if pairs else set()
    keys = {entry.key for entry in entries}
    return any(pair.key in keys and pair not in entries for pair in pairs)


def altered_in_moving(helper: SymbolCode, replaced: Sequence[Unit], arrived: CodePool) -> list[Unit]:
    """The statements of a new helper that hold a mutant of an expression which is gone from the code that calls it."""
    old = {part for unit in replaced for part in _computations(unit.form)}
    gone = [part for part in old if not arrived.holds(part) and not arrived.decides(part)]

    def is_altered(part: Node) -> bool:
        mutants = [each for each in gone if part not in old and is_mutant(helper.side, helper.side, each, part)]
        valued = with_values(helper.side, part)
        return bool(mutants) and not any(_is_same_or_negated(each, valued) for each in mutants)

    return [unit for unit in helper.units if gone and any(map(is_altered, _computations(unit.form)))]


def _is_same_or_negated(first: Node, second: Node) -> bool:
    return plainly(first) == plainly(second) or not subjects_of(first).isdisjoint(subjects_of(second))


def _computations(form: Node) -> list[Node]:
    """The comparisons and arithmetic in a statement, without the names of locals."""
    return [part for part in walk(without_local_names(form)) if isinstance(part, (BinaryOp, Compare))]


def _entries_in(units: Iterable[Unit]) -> Iterator[Pair]:
    """Each `if x == key: return value`, or the like, as an entry of a table."""
    for unit in units:
        if isinstance(unit.form, (Return, Assign)) and isinstance(value := unit.form.value, Constant):
            for subject, holds in unit.position.facts:
                if holds and isinstance(subject, Compare) and subject.op == "==":
                    yield Pair(subject.right, value)


def _is_repacked(before: Node, after: Node) -> bool:
    """Whether the same values are now in another kind of container, as when a list becomes a set."""
    old, new = ([part for part in walk(form) if isinstance(part, Display)] for form in (before, after))
    if list(map(type, old)) == list(map(type, new)):
        return False
    old_parts, new_parts = (
        Counter(outline(part) for part in walk(form) if not isinstance(part, Display)) for form in (before, after)
    )
    return old_parts == new_parts


def _on_paths(units: Sequence[Unit]) -> Counter[object]:
    return Counter((unit.form, unit.position.facts) for unit in units if not isinstance(unit.form, If))


def _reads_another_local(before: Node, after: Node, kept_locals: Set[str]) -> bool:
    """Whether they differ in just one place, where another local or a literal stands for a local."""
    match difference(before, after):
        case Name(id=name), Constant():
            return name in kept_locals
    if without_local_names(before) != without_local_names(after):
        return False
    old, new = ([part.id for part in walk(form) if isinstance(part, Name)] for form in (before, after))
    swapped = [{was, now} for was, now in zip(old, new, strict=True) if was != now]
    return len(swapped) == 1 and all(names <= kept_locals for names in swapped)


def _reads_another_attribute(base: Side, head: Side, before: Node, after: Node) -> bool:
    """Whether they differ in just one place, where one of the project's attributes stands for another.

    Both must be there on both sides, so that neither was renamed. `size` for `_size` only goes through a property.
    """
    match difference(before, after):
        case Attribute(value=owner, name=was), Attribute(value=same_owner, name=now) if owner == same_owner:
            is_called = any(isinstance(part, Call) and part.function == Attribute(owner, now) for part in walk(after))
            if is_called or was.strip("_") == now.strip("_"):
                return False
            return bool(base.project.spelling([now], "production") and head.project.spelling([was], "production"))
    return False
