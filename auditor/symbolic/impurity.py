"""Calls whose results differ from run to run."""

import re
from collections.abc import Iterable

from auditor.models.purity import (
    ALWAYS_IMPURE,
    CLOCK_WITHOUT_ARGUMENTS,
    RANDOM_GENERATORS,
    RANDOM_LIBRARIES,
    READS_CLOCK,
    UNSEEDED,
)
from auditor.symbolic.queries import library_call
from auditor.symbolic.terms import CallTerm
from auditor.syntax.tree import NONE


def first_impurity(calls: Iterable[CallTerm]) -> str | None:
    """A phrase such as "reads the clock (time.time)", for the first impure library call in a run."""
    seeded: set[str] = set()
    for term in calls:
        name = library_call(term)
        library, _, function = name.rpartition(".")
        if function == "seed" and _has_argument(term):
            seeded.add(library)
        if impurity := _impurity_of(term, seeded):
            return f"{impurity} ({name})"
    return None


def _impurity_of(term: CallTerm, seeded: set[str]) -> str | None:
    name = library_call(term)
    for impurity, pattern in ALWAYS_IMPURE.items():
        if re.fullmatch(pattern, name):
            return impurity
    if name in CLOCK_WITHOUT_ARGUMENTS and not _has_argument(term):
        return READS_CLOCK
    library, _, function = name.rpartition(".")
    if library not in RANDOM_LIBRARIES:
        return None
    is_seeded = _has_argument(term) if function in RANDOM_GENERATORS else library in seeded
    return None if is_seeded else UNSEEDED


def _has_argument(term: CallTerm) -> bool:
    """Whether it is given anything but None."""
    values = (*term.args, *(keyword.value for keyword in term.keywords))
    return any(value != NONE for value in values)
