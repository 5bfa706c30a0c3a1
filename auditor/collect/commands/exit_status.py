"""Exit statuses that can be worked out from the words of a command."""

import operator
import re
from collections.abc import Callable

ExitStatus = int | None  # None if unknown

_RELATIONS: dict[str, Callable[[str, str], bool]] = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-lt": operator.lt,
    "-le": operator.le,
    "-gt": operator.gt,
    "-ge": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_MAX_DIGITS = 9


def parse_status(word: str) -> ExitStatus:
    """The argument of `exit` or `return`."""
    if len(word) <= _MAX_DIGITS and re.fullmatch("[0-9]+", word):
        return int(word)
    return None


def negated(status: ExitStatus) -> ExitStatus:
    if status is None:
        return None
    return int(not status)


def comparison_status(words: list[str]) -> ExitStatus:
    """The status of a `test`, `[` or `[[` that compares two known values."""
    match words:
        case ["test", left, relation, right] | ["[" | "[[", left, relation, right, _]:
            if relation in _RELATIONS and "$" not in left + right:
                # Padded, so that numbers compare rightly as text.
                holds = _RELATIONS[relation](left.zfill(_MAX_DIGITS), right.zfill(_MAX_DIGITS))
                return int(not holds)
    return None
