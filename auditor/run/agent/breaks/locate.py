"""Find a changed statement in a module's syntax tree."""

from __future__ import annotations

import ast
from typing import NamedTuple, TypedDict

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class Target(TypedDict):
    """A changed statement, as the auditor describes it."""

    point: str
    kind: str
    line: int
    name: str  # a default's parameter
    opens_path: bool  # it holds a new way through the code, or lies on one
    other_file: str | None  # for an edited statement, a copy of the other revision's file
    other_line: int | None


class Located(NamedTuple):
    node: ast.AST  # a statement or clause; or the expression of a default or decorator
    other: ast.AST | None  # its version in the other revision
    on_import: bool
    module: ast.Module
    scope: ast.AST  # the function, class or module that holds it; for a default, its function


def is_clause(node: ast.AST) -> bool:
    """An `except` or a `case`. Python 3.9 has no class for the second."""
    return isinstance(node, ast.ExceptHandler) or type(node).__name__ == "match_case"


def first_line(node: ast.AST) -> int:
    return getattr(getattr(node, "pattern", node), "lineno", 0)  # A `case` has no position of its own.


def header_fields(node: ast.AST) -> dict[str, object]:
    """A node's fields, less the statements inside it and the annotations."""
    left_out: tuple[str, ...] = ("annotation", "type_comment", "kind")
    if isinstance(node, ast.stmt) or is_clause(node):
        left_out += _BLOCKS
    return {name: value for name, value in ast.iter_fields(node) if name not in left_out}


class SyntaxIndex:
    def __init__(self, module: ast.Module) -> None:
        self._module = module
        self._scopes: dict[ast.AST, ast.AST] = {}
        self._by_line: dict[int, list[ast.AST]] = {}
        self._decorators: dict[int, ast.AST] = {}
        self._in_function: set[ast.AST] = set()
        self.functions: dict[str, list[ast.FunctionDef | ast.AsyncFunctionDef]] = {}  # by qualname
        self._add_children(module, "", in_function=False)

    def locate(self, target: Target, other: SyntaxIndex | None) -> Located | None:
        nodes = self._at(target["line"], target)
        others = other._at(target["other_line"] or 0, target) if other else []
        pairs: list[tuple[ast.AST, ast.AST | None]] = [(node, None) for node in nodes]
        if len(nodes) == len(others):
            edited = [(node, old) for node, old in zip(nodes, others) if _header(node) != _header(old)]
            pairs = [*pairs, *edited]
        elif nodes and others:
            pairs.append((nodes[-1], others[-1]))
        if not pairs:
            return None
        node, old = pairs[-1]  # In `if a: b`, a test that executes `b` has executed both.
        is_function_header = target["kind"] == "statement" and isinstance(node, FUNCTIONS)
        on_import = node not in self._in_function and not is_function_header
        return Located(node, old, on_import, self._module, self._scopes.get(node, self._module))

    def _at(self, line: int, target: Target) -> list[ast.AST]:
        if target["kind"] == "decorator":
            return [self._decorators[line]] if line in self._decorators else []
        nodes = self._by_line.get(line, [])
        if target["kind"] != "default":
            return nodes
        defaults = [_defaults(node.args).get(target["name"]) for node in nodes if isinstance(node, FUNCTIONS)]
        return [default for default in defaults if default]

    def _add_children(self, parent: ast.AST, prefix: str, in_function: bool) -> None:
        is_scope = isinstance(parent, (ast.Module, ast.ClassDef, *FUNCTIONS))
        for block in _BLOCKS:
            for node in getattr(parent, block, ()):
                self._scopes[node] = parent if is_scope else self._scopes[parent]
                self._add(node, prefix, in_function)

    def _add(self, node: ast.AST, prefix: str, in_function: bool) -> None:
        self._by_line.setdefault(first_line(node), []).append(node)
        decorators = getattr(node, "decorator_list", [])
        self._decorators.update({decorator.lineno: decorator for decorator in decorators})
        if in_function:
            defaults = _defaults(node.args).values() if isinstance(node, FUNCTIONS) else ()
            self._in_function.update([node, *decorators, *defaults])
        if isinstance(node, FUNCTIONS):
            self._scopes.update(dict.fromkeys(_defaults(node.args).values(), node))
            self.functions.setdefault(prefix + node.name, []).append(node)
            self._add_children(node, f"{prefix}{node.name}.<locals>.", in_function=True)
        elif isinstance(node, ast.ClassDef):
            self._add_children(node, f"{prefix}{node.name}.", in_function)
        else:
            self._add_children(node, prefix, in_function)


def _defaults(parameters: ast.arguments) -> dict[str, ast.expr]:
    positional = [*parameters.posonlyargs, *parameters.args]
    pairs = [
        *zip(reversed(positional), reversed(parameters.defaults)),
        *zip(parameters.kwonlyargs, parameters.kw_defaults),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


def _header(node: ast.AST) -> list[str]:
    return [type(node).__name__, *map(text_of, header_fields(node).values())]


def text_of(value: object) -> str:
    """The same for two pieces of syntax that differ only in layout."""
    if isinstance(value, list):
        return repr([text_of(each) for each in value])
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)
