"""What `-k`, `-m`, `--deselect` and node ids leave of the collected tests."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import cache

from msgspec import Struct

from auditor.collect.settings import Settings

_WORD = re.compile(r"[\w:+\-.\[\]\\/]+(\([^()]*=[^()]*\))?")


class Labels(Struct, frozen=True):
    """What an expression can match in a test."""

    marks: frozenset[str]
    row_marks: frozenset[str]  # on some of its parameter sets only
    parametrized: bool

    @property
    def every_mark(self) -> frozenset[str]:
        return self.marks | self.row_marks


class Exclusion(Struct, frozen=True):
    reason: str
    certain: bool = True  # otherwise it may apply, or applies to some parameter sets only


def selects_all(settings: Settings) -> bool:
    arguments = settings.arguments
    by_id = arguments.all("--deselect") or any("::" in path for path in arguments.paths)
    return not (by_id or arguments.last("-k") or arguments.last("-m"))


def deselection(settings: Settings, test_id: str, labels: Labels) -> Exclusion | None:
    """The surest reason why a collected test would not run."""
    return max(_exclusions(settings, test_id, labels), key=lambda found: found.certain, default=None)


def _exclusions(settings: Settings, test_id: str, labels: Labels) -> Iterator[Exclusion]:
    arguments = settings.arguments
    local_id = test_id.removeprefix(settings.root + "/") if settings.root else test_id
    for prefix in arguments.all("--deselect"):
        if local_id.startswith(prefix) or prefix.startswith(local_id + "["):
            yield Exclusion(f"--deselect {prefix} leaves it out", local_id.startswith(prefix))
    named = [path.removeprefix("./") for path in arguments.paths]
    in_its_file = [path for path in named if path.partition("::")[0] == local_id.partition("::")[0]]
    if in_its_file and not any(f"{local_id}::".startswith(path + "::") for path in in_its_file):
        some_rows = any(path.startswith(local_id + "[") for path in in_its_file)
        yield Exclusion("its file's tests are selected by id", not some_rows)

    def has_mark(name: str) -> bool | None:
        if name.partition("(")[0] in labels.row_marks or ("(" in name and name.partition("(")[0] in labels.marks):
            return None
        return name in labels.marks

    def has_keyword(word: str) -> bool | None:
        if any(word.lower() in name.lower() for name in (*re.split("/|::", local_id), *labels.marks)):
            return True
        return None if labels.parametrized else False

    for option, lookup in (("-m", has_mark), ("-k", has_keyword)):
        if (selected := evaluate(arguments.last(option), lookup)) is not True:
            yield Exclusion(f"{option} '{arguments.last(option)}' leaves it out", selected is False)


def negate(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def combine(operator: str, truths: list[bool | None]) -> bool | None:
    """`and` or `or`, where None is unknown."""
    deciding = operator == "or"
    return deciding if deciding in truths else None if None in truths else not deciding


def evaluate(expression: str, lookup: Callable[[str], bool | None]) -> bool | None:
    """A `-k` or `-m` expression's truth, or None if that is unknown."""
    tree, words = _parse(expression)

    def truth(node: ast.expr | None) -> bool | None:
        match node:
            case ast.Name(id=name):
                return lookup(words[int(name[1:])])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return negate(truth(operand))
            case ast.BoolOp(op=operator, values=values):
                return combine("or" if isinstance(operator, ast.Or) else "and", [truth(value) for value in values])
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
