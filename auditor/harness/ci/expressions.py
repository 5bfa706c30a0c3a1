"""The `${{ }}` expressions and `if` conditions of a CI service."""

import ast
import re
from collections.abc import Callable
from functools import lru_cache

from auditor.harness.ci.context import unknown_word

MAX_EXPRESSION = 2_000

Variables = dict[str, str]  # such as "matrix.os". A key ending in "." gives the value of any other name below it.

_READY_TO_MERGE = {"github.event_name": "pull_request", "github.event.pull_request.draft": "false"}
_FALSE = ("", "false", "0", "null")
_SYNTAX = {"&&": " and ", "||": " or ", "!": " not "}
_FUNCTIONS: dict[tuple[str, int], Callable[..., bool]] = {
    ("always", 0): lambda: True,
    ("success", 0): lambda: True,
    ("succeeded", 0): lambda: True,  # Azure's name for it
    ("cancelled", 0): lambda: False,
    ("startswith", 2): str.startswith,
    ("endswith", 2): str.endswith,
    ("contains", 2): lambda whole, part: (f'"{part}"' if whole.startswith("[") else part) in whole,
}


def interpolate(text: str, facts: Variables) -> str:
    def value(match: re.Match[str]) -> str:
        found = _value(_parse(source := match[1].strip()), facts)
        return unknown_word(source.removeprefix("env.")) if found is None else found

    return re.sub(r"\$\{\{((?:[^$}]|\}(?!\}))*+)\}\}", value, text)


def truth(condition: str, facts: Variables) -> bool | None:
    """None if it is unknown. Being run for a pull request can show that it holds, but not that it never does."""
    tree = _parse(condition)
    if _value(tree, facts | _READY_TO_MERGE) not in (None, *_FALSE):
        return True
    return False if _value(tree, facts) in _FALSE else None


@lru_cache(maxsize=512)
def _parse(expression: str) -> ast.expr | None:
    """The grammar is Python's, with each name and string quoted, and a name marked as bytes."""

    def translated(match: re.Match[str]) -> str:
        if (token := match[0]).startswith("'"):
            return repr(token[1:-1].replace("''", "'"))
        return _SYNTAX.get(token) or (token.lower() if token.endswith("(") else repr(token.encode()))

    source = re.sub(r"'(?:''|[^'])*'|&&|\|\||!(?!=)|[\w.*-]+\(?", translated, expression[:MAX_EXPRESSION])
    try:
        return ast.parse(f"({source})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr | None, facts: Variables) -> str | None:
    """Every value is a string, as YAML's are here."""
    match node:
        case ast.Constant(value=str() as text):
            return text
        case ast.Constant(value=bytes() as word):
            name = word.decode()
            is_literal = name[0].isdigit() or name.lower() in ("true", "false", "null")
            return name.lower() if is_literal else facts.get(name, facts.get(name.partition(".")[0] + "."))
        case ast.BoolOp(op=operator, values=operands):
            values = [_value(each, facts) for each in operands]
            deciding = (each for each in values if each is not None and (each in _FALSE) == (type(operator) is ast.And))
            return next(deciding, None if None in values else values[-1])
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _applied(_FALSE.__contains__, [operand], facts)
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as operator], comparators=[right]):
            wanted = type(operator) is ast.Eq
            return _applied(lambda a, b: (a == b or {a, b} <= {*_FALSE}) == wanted, [left, right], facts)
        case ast.Call(func=ast.Name(id="fromjson"), args=[text_node]):
            return _value(text_node, facts)
        case ast.Call(func=ast.Name(id=name), args=arguments) if (name, len(arguments)) in _FUNCTIONS:
            return _applied(_FUNCTIONS[name, len(arguments)], arguments, facts)
    return None


def _applied(function: Callable[..., bool], operands: list[ast.expr], facts: Variables) -> str | None:
    values = [value.lower().strip() for each in operands if (value := _value(each, facts)) is not None]
    return str(function(*values)).lower() if len(values) == len(operands) else None
