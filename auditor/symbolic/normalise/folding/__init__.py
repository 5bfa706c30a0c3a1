"""Constant folding: work out what follows from literals alone, so that a value is one term however it is spelled."""

from auditor.symbolic.normalise.folding.calls import pure_call
from auditor.symbolic.normalise.folding.containers import MAX_ITEMS, container, dict_of, set_of, spread
from auditor.symbolic.normalise.folding.operators import binary, compare, index, unary
from auditor.symbolic.normalise.folding.ranges import MAX_RANGE, first_items, known_range
from auditor.symbolic.normalise.folding.values import from_value, number, to_value

__all__ = [
    "MAX_ITEMS",
    "MAX_RANGE",
    "binary",
    "compare",
    "container",
    "dict_of",
    "first_items",
    "from_value",
    "index",
    "known_range",
    "number",
    "pure_call",
    "set_of",
    "spread",
    "to_value",
    "unary",
]
