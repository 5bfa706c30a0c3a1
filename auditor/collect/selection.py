"""What `-k`, `-m`, `--deselect` and node ids leave of the collected tests."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from msgspec import Struct

from auditor.collect.arguments import Arguments, without_test_name
from auditor.collect.settings import Settings
from auditor.project.layout import folder_of
from auditor.syntax.three_valued import all_true, any_true, negation

_WORD = re.compile(r"[\w:+\-.\[\]\\/]+(\([^()]*=[^()]*\))?")
_MAX_EXPRESSION = 2000  # characters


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


def selection_of(settings: Settings) -> tuple[object, ...]:
    """Equal for two settings that pick the same tests from any file that both collect."""
    arguments = settings.arguments
    by_id = arguments.paths if any("::" in path for path in arguments.paths) else ()
    expressions = arguments.last("-k"), arguments.last("-m")
    return settings.runner, settings.root, settings.path, by_id, arguments.all("--deselect"), expressions


def deselection(settings: Settings, test_id: str, labels: Labels) -> Exclusion | None:
    """The surest reason why a collected test would not run."""
    return max(_exclusions(settings, test_id, labels), key=lambda found: found.certain, default=None)


def _exclusions(settings: Settings, test_id: str, labels: Labels) -> Iterator[Exclusion]:
    arguments = settings.arguments
    local_id = test_id.removeprefix(settings.root + "/") if settings.root else test_id
    rootdir = folder_of(settings.path) if settings.path else settings.root
    yield from _deselected_by_id(arguments, test_id.removeprefix(rootdir + "/"))
    yield from _exclusions_by_id(arguments, local_id)
    has_keyword: Callable[[str], bool | None] = partial(_has_keyword, local_id, labels)
    if settings.runner != "pytest":
        has_keyword = partial(_is_in_dotted_name, local_id)
    for option, lookup in (("-m", partial(_has_mark, labels)), ("-k", has_keyword)):
        expression = arguments.last(option)
        is_selected = evaluate(expression, lookup)
        if is_selected is not True:
            yield Exclusion(f"{option} '{expression}' leaves it out", certain=is_selected is False)


def _deselected_by_id(arguments: Arguments, test_id: str) -> Iterator[Exclusion]:
    """`test_id` is relative to the folder of pytest's settings. The ids of its parameter sets go on with "["."""
    for prefix in arguments.all("--deselect"):
        covers_test = test_id.startswith(prefix)
        if covers_test or prefix.startswith(test_id + "["):
            yield Exclusion(f"--deselect {prefix} leaves it out", certain=covers_test)


def _exclusions_by_id(arguments: Arguments, test_id: str) -> Iterator[Exclusion]:
    """`test_id` is relative to the folder that pytest is run in."""
    named = [path.removeprefix("./") for path in arguments.paths]
    in_its_file = [node_id for node_id in named if without_test_name(node_id) == without_test_name(test_id)]
    if in_its_file and not any(f"{test_id}::".startswith(node_id + "::") for node_id in in_its_file):
        keeps_some_rows = any(node_id.startswith(test_id + "[") for node_id in in_its_file)
        yield Exclusion("its file's tests are selected by id", certain=not keeps_some_rows)


def _has_mark(labels: Labels, word: str) -> bool | None:
    """Unknown if only some parameter sets have the mark, or if its arguments matter, as in `device(serial="1")`."""
    name, has_arguments, _ = word.partition("(")
    if name in labels.row_marks or (has_arguments and name in labels.marks):
        return None
    return word in labels.marks


def _is_in_dotted_name(test_id: str, word: str) -> bool:
    """unittest's `-k`, to which case matters."""
    return word in re.sub(r"\.py::|::|/", ".", test_id)


def _has_keyword(test_id: str, labels: Labels, word: str) -> bool | None:
    """Unknown if the word could be in the id of a parameter set."""
    names = (*re.split("/|::", test_id), *labels.marks)
    if any(word.lower() in name.lower() for name in names):
        return True
    return None if labels.parametrized else False


def evaluate(expression: str, lookup: Callable[[str], bool | None]) -> bool | None:
    """A `-k` or `-m` expression's truth, or None if that is unknown."""
    if not expression.strip():
        return True
    tree, words = _parse(expression)

    def truth(node: ast.expr | None) -> bool | None:
        match node:
            case ast.Name(id=name):
                return lookup(words[name])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return negation(truth(operand))
            case ast.BoolOp(op=ast.Or(), values=values):
                return any_true([truth(value) for value in values])
            case ast.BoolOp(op=ast.And(), values=values):
                return all_true([truth(value) for value in values])
        return None

    return truth(tree)


@cache
def _parse(expression: str) -> tuple[ast.expr | None, dict[str, str]]:
    """An expression's tree, and the word behind each name. With plain names for words, the grammar is Python's."""
    words: dict[str, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        word = match.group()
        if word in ("and", "or", "not"):
            return word
        name = f"_{len(words)}"
        words[name] = word
        return name

    one_line = " ".join(expression[:_MAX_EXPRESSION].split())
    try:
        return ast.parse(_WORD.sub(placeholder, one_line), mode="eval").body, words
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None, words
