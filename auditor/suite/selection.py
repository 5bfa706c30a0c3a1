"""What `-k`, `-m`, `--deselect` and node ids leave of the collected tests."""

import ast
import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct

from auditor.suite.settings import Settings

_WORD = re.compile(r"[\w:+\-.\[\]\\/]+(\([^()]*=[^()]*\))?")


class Labels(Struct, frozen=True):
    """What an expression can match in a test."""

    marks: frozenset[str]
    row_marks: frozenset[str]  # on some of its parameter sets only
    parametrized: bool


def selects_all(settings: Settings) -> bool:
    arguments = settings.arguments
    by_id = arguments.all("--deselect") or any("::" in path for path in arguments.paths)
    return not (by_id or arguments.last("-k") or arguments.last("-m"))


def why_deselected(settings: Settings, test_id: str, labels: Labels) -> str | None:
    """None if any of the test's parameter sets may run."""
    arguments = settings.arguments
    local_id = test_id.removeprefix(settings.root + "/") if settings.root else test_id
    for prefix in arguments.all("--deselect"):
        if local_id.startswith(prefix):
            return f"--deselect {prefix} leaves it out"
    named = [path.removeprefix("./").partition("[")[0] for path in arguments.paths]
    in_its_file = [path for path in named if path.partition("::")[0] == local_id.partition("::")[0]]
    if in_its_file and not any(f"{local_id}::".startswith(path + "::") for path in in_its_file):
        return "other tests in its file are selected by id"

    def has_mark(name: str) -> bool | None:
        if name.partition("(")[0] in labels.row_marks or ("(" in name and name.partition("(")[0] in labels.marks):
            return None
        return name in labels.marks

    def has_keyword(word: str) -> bool | None:
        if any(word.lower() in name.lower() for name in (*re.split("/|::", local_id), *labels.marks)):
            return True
        return None if labels.parametrized else False

    for option, lookup in (("-m", has_mark), ("-k", has_keyword)):
        if evaluate(arguments.last(option), lookup) is False:
            return f"{option} '{arguments.last(option)}' leaves it out"
    return None


def words_in(expression: str) -> list[str]:
    return _parse(expression)[1]


def evaluate(expression: str, lookup: Callable[[str], bool | None]) -> bool | None:
    """A `-k` or `-m` expression's truth, or None if that is unknown."""
    tree, words = _parse(expression)

    def truth(node: ast.expr | None) -> bool | None:
        match node:
            case ast.Name(id=name):
                return lookup(words[int(name[1:])])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                inner = truth(operand)
                return None if inner is None else not inner
            case ast.BoolOp(op=operator, values=values):
                deciding, found = isinstance(operator, ast.Or), [truth(value) for value in values]
                return deciding if deciding in found else None if None in found else not deciding
        return None

    return truth(tree) if expression.strip() else True


@cache
def _parse(expression: str) -> tuple[ast.expr | None, list[str]]:
    """The grammar is Python's, once each word is swapped for a plain name."""
    words: list[str] = []

    def placeholder(match: re.Match[str]) -> str:
        if match[0] in ("and", "or", "not"):
            return match[0]
        words.append(match[0])
        return f"_{len(words) - 1}"

    try:
        return ast.parse(_WORD.sub(placeholder, " ".join(expression[:2000].split())), mode="eval").body, words
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None, words
