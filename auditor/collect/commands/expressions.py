"""Evaluates the `${{ }}` expressions and `if` conditions of a CI service, as far as their variables are known."""

import ast
import re
from functools import lru_cache

from auditor.collect.commands.context import unknown_word

MAX_EXPRESSION = 2_000  # characters

Variables = dict[str, str]  # such as "matrix.os". A key ending in "." gives the value of any other name below it.

_READY_TO_MERGE = {"github.event_name": "pull_request", "github.event.pull_request.draft": "false"}
_FALSY = ("", "false", "0", "null")
_INTERPOLATION = re.compile(r"\$\{\{(?P<expression>(?:[^$}]|\}(?!\}))*+)\}\}")
_TOKEN = re.compile(r"'(?:''|[^'])*'|&&|\|\||!(?!=)|[\w.*-]+\(?")
_PYTHON_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}


def interpolate(text: str, variables: Variables) -> str:
    """Replace each `${{ }}` with its value, or with a placeholder if that is unknown."""

    def replacement(found: re.Match[str]) -> str:
        source = found["expression"].strip()
        value = _evaluate(_parse(source), variables)
        if value is None:
            return unknown_word(source.removeprefix("env."))
        return value

    return _INTERPOLATION.sub(replacement, text)


def truth(condition: str, variables: Variables) -> bool | None:
    """True if it holds for a pull request that is ready to merge, False if it never holds, and otherwise None."""
    tree = _parse(condition)
    for_pull_request = _evaluate(tree, variables | _READY_TO_MERGE)
    if for_pull_request is not None and for_pull_request not in _FALSY:
        return True
    if _evaluate(tree, variables) in _FALSY:
        return False
    return None


@lru_cache(maxsize=512)
def _parse(expression: str) -> ast.expr | None:
    """The grammar is close to Python's, so each token is translated and Python's parser does the rest."""
    source = _TOKEN.sub(_as_python, expression[:MAX_EXPRESSION])
    try:
        return ast.parse(f"({source})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _as_python(found: re.Match[str]) -> str:
    token = found.group()
    if token.startswith("'"):
        return repr(token[1:-1].replace("''", "'"))
    if token in _PYTHON_OPERATORS:
        return _PYTHON_OPERATORS[token]
    if token.endswith("("):  # a function, whose name may be in any case
        return token.lower()
    return repr(token.encode())  # a name may hold `-` or `*`, so it is passed through as a bytes literal


def _evaluate(node: ast.expr | None, variables: Variables) -> str | None:
    """Every value is a string, as in the YAML around it. None means unknown."""
    match node:
        case ast.Constant(value=str() as text):
            return text
        case ast.Constant(value=bytes() as name):
            return _name_value(name.decode(), variables)
        case ast.BoolOp(op=operator, values=operands):
            values = [_evaluate(operand, variables) for operand in operands]
            return _short_circuit(values, stops_at_falsy=isinstance(operator, ast.And))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _apply("!", [operand], variables)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
            return _apply("==", [left, right], variables)
        case ast.Compare(left=left, ops=[ast.NotEq()], comparators=[right]):
            return _apply("!=", [left, right], variables)
        case ast.Call(func=ast.Name(id="fromjson"), args=[argument]):
            return _evaluate(argument, variables)
        case ast.Call(func=ast.Name(id=function), args=arguments):
            return _apply(function, arguments, variables)
    return None


def _name_value(name: str, variables: Variables) -> str | None:
    is_number = name[:1].isdigit()
    if is_number or name.lower() in ("true", "false", "null"):
        return name.lower()
    namespace, _, _ = name.partition(".")
    return variables.get(name, variables.get(f"{namespace}."))


def _short_circuit(values: list[str | None], stops_at_falsy: bool) -> str | None:
    """The value of `&&` or `||`. One operand can decide it, even if the others are unknown."""
    for value in values:
        if value is not None and (value in _FALSY) == stops_at_falsy:
            return value
    if None in values:
        return None
    return values[-1]


def _apply(function: str, operands: list[ast.expr], variables: Variables) -> str | None:
    """Call a function or operator that gives a boolean. Strings are compared without regard to case."""
    arguments = []
    for operand in operands:
        value = _evaluate(operand, variables)
        if value is None:
            return None
        arguments.append(value.lower().strip())
    result = _call(function, arguments)
    if result is None:
        return None
    return str(result).lower()


def _call(function: str, arguments: list[str]) -> bool | None:
    match function, arguments:
        case "always" | "success" | "succeeded", []:  # the last is Azure's
            return True
        case "cancelled", []:
            return False
        case "!", [value]:
            return value in _FALSY
        case "==", [left, right]:
            return _are_equal(left, right)
        case "!=", [left, right]:
            return not _are_equal(left, right)
        case "startswith", [text, prefix]:
            return text.startswith(prefix)
        case "endswith", [text, suffix]:
            return text.endswith(suffix)
        case "contains", [json_array, item] if json_array.startswith("["):
            return f'"{item}"' in json_array
        case "contains", [text, part]:
            return part in text
    return None


def _are_equal(left: str, right: str) -> bool:
    return left == right or (left in _FALSY and right in _FALSY)
