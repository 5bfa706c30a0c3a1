"""The words of a command line, for a real parser to read."""

from auditor.inference.literals import from_python
from auditor.inference.values import PLAIN, UNKNOWN, Items, Value
from auditor.syntax.tree import Str

MAX_WORDS = 20  # A parser may backtrack over them.
_UNKNOWN_WORD = "\0"  # Such a word is usually a path, so it is taken not to be an option.


def words_of(command_line: Value) -> list[str] | None:
    if not isinstance(command_line, Items) or command_line.members is None or len(command_line.members) > MAX_WORDS:
        return None
    return [each.value if isinstance(each, Str) else _UNKNOWN_WORD for each in command_line.members]


def parsed_value(parsed: object) -> Value:
    """What the parser made of some words, or a value that it was given as a default."""
    if isinstance(parsed, Value):
        return parsed
    if isinstance(parsed, (list, tuple)):
        return Items("list" if isinstance(parsed, list) else "tuple", list(map(parsed_value, parsed)))
    return PLAIN if parsed == _UNKNOWN_WORD else from_python(parsed) or UNKNOWN
