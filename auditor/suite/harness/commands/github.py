"""What is particular to GitHub's workflows: triggers, matrices and `${{ }}` expressions."""

import ast
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, product
from typing import Any

from auditor.graph.tables import table
from auditor.suite.harness.commands.context import NEVER, unknown_word

MAX_CELLS = 256  # GitHub's own limit
MAX_EXPRESSION = 2_000
IF_CALLED = "only if a workflow calls it"

Facts = dict[str, str]  # such as "matrix.os". A key ending in "." gives the value of any other name below it.

_BEFORE_MERGE = {"pull_request", "pull_request_target", "merge_group"}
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


def strings(value: Any) -> list[str]:
    """A YAML value that may be one string, or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def trigger_conditions(on: Any, code: tuple[str, ...]) -> Iterator[str]:
    """When a workflow runs for a change to `code`. Nightly and release workflows don't decide whether one lands."""
    events = table(on) or dict.fromkeys(strings(on))
    event = next((name for name in events if name in _BEFORE_MERGE), "push")
    filters = table(events, event)
    if event not in events or ("tags" in filters and "branches" not in filters):
        yield IF_CALLED if "workflow_call" in events or not events else NEVER  # an action has no events
        return
    branches = strings(filters.get("branches", "**"))
    if event == "push" and branches != ["**"]:
        yield "pushes only, not pull requests"
    if not any(fnmatchcase(name, pattern) for name in ("main", "master") for pattern in branches):
        yield f"branches {', '.join(branches)}"
    if "synchronize" not in strings(filters.get("types", "synchronize")):
        yield f"events {', '.join(strings(filters['types']))}"
    patterns = strings(filters.get("paths", "**")) + ["!" + each for each in strings(filters.get("paths-ignore"))]
    for path in code if patterns != ["**"] else ():
        matching = [each for each in patterns if fnmatchcase(path, each.lstrip("!").replace("**/", "*"))]
        if not matching or matching[-1].startswith("!"):
            yield f"not for changes in {path.partition('/')[0]}"


def matrix_cells(matrix: dict[str, Any]) -> list[Facts]:
    """The jobs that a matrix makes, by GitHub's rules for `exclude` and `include`."""
    if not matrix or not all(isinstance(values, list) for values in matrix.values()):
        return [{}]
    axes = {key: values for key, values in matrix.items() if key not in ("include", "exclude")}
    rows = islice(product(*axes.values()), 4 * MAX_CELLS if axes else 0)
    excluded = [_facts(entry).items() for entry in matrix.get("exclude", ())[:MAX_CELLS]]
    cells = [_facts(dict(zip(axes, row, strict=True))) for row in rows]
    cells = [cell for cell in cells if not any(entry <= cell.items() for entry in excluded)]
    added = []
    for entry in map(_facts, matrix.get("include", ())[:MAX_CELLS]):
        fixed = {(name, value) for name, value in entry.items() if name.split(".")[1] in axes}
        matching = [cell for cell in cells if fixed <= cell.items()]
        for cell in matching:
            cell |= entry
        added += [] if matching else [entry]
    return [cell | {"matrix.": ""} for cell in (cells + added)[:MAX_CELLS]]


def _facts(entry: Any) -> Facts:
    facts: Facts = {}
    for key, value in table(entry).items():
        facts |= {f"matrix.{key}.{inner}": each for inner, each in table(value).items() if isinstance(each, str)}
        facts[f"matrix.{key}"] = " ".join(strings(value)) or ("" if value == "" else "true")
    return facts


def interpolate(text: str, facts: Facts) -> str:
    def value(match: re.Match[str]) -> str:
        found = _value(_parse(source := match[1].strip()), facts)
        return unknown_word(source.removeprefix("env.")) if found is None else found

    return re.sub(r"\$\{\{((?:[^$}]|\}(?!\}))*+)\}\}", value, text)


def truth(condition: str, facts: Facts) -> bool | None:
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


def _value(node: ast.expr | None, facts: Facts) -> str | None:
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


def _applied(function: Callable[..., bool], operands: list[ast.expr], facts: Facts) -> str | None:
    values = [value.lower().strip() for each in operands if (value := _value(each, facts)) is not None]
    return str(function(*values)).lower() if len(values) == len(operands) else None
