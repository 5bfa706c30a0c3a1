"""A bound that shifts while the code around it is rewritten, as when `age >= 18` becomes `age > 18`."""

from collections.abc import Iterable

from auditor.changes.statements.alignment import Alignment
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import Compare
from auditor.syntax.queries import walk
from auditor.syntax.tree import Float, Int

_OTHER_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def shifting_bounds(alignment: Alignment) -> list[Unit]:
    """Head's units that hold one. Old tests that pass on both sides never tried the values in between."""
    left = _bounds(alignment.left)
    gone = left - _bounds(alignment.new) if left else set()
    if not gone:
        return []
    old = _bounds(alignment.old)
    return [
        unit
        for unit in alignment.arrived
        if any(_is_shifted(before, after) for after in _bounds([unit]) - old for before in gone)
    ]


def _bounds(units: Iterable[Unit]) -> set[Compare]:
    parts = walk(tuple(unit.form for unit in units))
    return {part for part in parts if isinstance(part, Compare) and part.op in _OTHER_STRICTNESS}


def _is_shifted(before: Compare, after: Compare) -> bool:
    """Just one thing may differ, since `n > 17` can mean `n >= 18`."""
    if (before.left, before.op) == (after.left, after.op):
        return isinstance(before.right, (Int, Float)) and isinstance(after.right, (Int, Float))
    return after == Compare(_OTHER_STRICTNESS[before.op], before.left, before.right)
