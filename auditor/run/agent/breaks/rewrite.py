"""Put the switches into a module's syntax tree. Lines keep their numbers."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import TypedDict, TypeVar

from .edits import Edit
from .expressions import Mutation
from .locate import FUNCTIONS, Located, SyntaxIndex, Target, first_line, is_clause
from .statements import mutations_of, swap_for_other_version

# The names under which `switches` puts its functions among the builtins.
AT, WRONG, VOID, NEGATE = "__auditor_at__", "__auditor_wrong__", "__auditor_void__", "__auditor_negate__"
MAX_TEXT = 200

Syntax = TypeVar("Syntax", bound=ast.AST)


class Switch(TypedDict):
    """One break, as the auditor hears of it."""

    point: str
    tier: int
    line: int
    original: str
    broken: str
    undoes_edit: bool


class Switchboard(TypedDict):
    """The breaks of one statement."""

    point: str
    on_import: bool
    only_removes: bool
    switches: list[Switch]


class Rewriter(ast.NodeTransformer):
    def __init__(self, module: ast.Module, is_base: bool) -> None:
        self._index = SyntaxIndex(module)
        self._is_base = is_base
        self._marks: dict[ast.AST, list[str]] = {}
        self._mutations: dict[ast.AST, list[tuple[str, Mutation]]] = {}
        self._lines: list[int] = []

    def mark_functions(self, points: Mapping[str, str]) -> None:
        for qualname, point in points.items():
            for function in self._index.functions.get(qualname, ()):
                self._marks.setdefault(function, []).append(point)

    def add(self, target: Target, other: SyntaxIndex | None) -> Switchboard:
        found = self._index.locate(target, other)
        if found is None or getattr(found.node, "module", None) == "__future__":
            return Switchboard(point=target["point"], on_import=False, only_removes=False, switches=[])
        self._marks.setdefault(found.node, []).append(target["point"])
        other_version = swap_for_other_version(found)
        only_removes = bool(other_version and found.other and Edit(found.other, found.node).only_removes)
        switches = []
        for number, mutation in enumerate(self._choose(found, target, other_version, only_removes)):
            point = f"{target['point']}.{number}"
            self._mutations.setdefault(mutation.node, []).append((point, mutation))
            switches += _describe(point, mutation, target["line"])
        return Switchboard(
            point=target["point"], on_import=found.on_import, only_removes=only_removes, switches=switches
        )

    def _choose(
        self, found: Located, target: Target, other_version: Mutation | None, only_removes: bool
    ) -> list[Mutation]:
        if self._is_base and found.other:  # The only question there is whether the edit alone would be noticed.
            return [other_version] if other_version else []
        mutations = [] if only_removes else mutations_of(found, target)
        return [*mutations, other_version._replace(undoes_edit=True)] if other_version else mutations

    def rewrite(self, module: ast.Module) -> None:
        self._lines = sorted(first_line(node) for node in (*self._marks, *self._mutations))
        self.generic_visit(module)

    def _may_hold_switches(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.stmt):
            return True
        start = min(first_line(each) for each in (node, *getattr(node, "decorator_list", ())))
        return bisect_left(self._lines, start) < bisect_right(self._lines, node.end_lineno or start)

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if self._may_hold_switches(node):
            self.generic_visit(node)
        if node not in self._marks and node not in self._mutations:
            return node
        marks = [_placed(ast.Expr(_call(AT, point)), node) for point in self._marks.get(node, ())]
        mutations = self._mutations.get(node, [])
        if isinstance(node, ast.expr):
            return _switched_expression(node, self._marks.get(node, ()), mutations)
        if isinstance(node, FUNCTIONS) or is_clause(node):
            _switch_body(node, marks, [point for point, _ in mutations])
            return node
        assert isinstance(node, ast.stmt)
        statement = node
        for point, mutation in mutations:
            instead: list[ast.stmt] = [ast.Break()] if mutation.action == "stop" else []
            statement = _placed(ast.If(_is_off(point), [statement], instead), node)
        return [*marks, statement]


def _switched_expression(node: ast.expr, marks: Sequence[str], mutations: Sequence[tuple[str, Mutation]]) -> ast.expr:
    result = node
    for point, mutation in mutations:
        if mutation.replacement:
            for part in ast.walk(mutation.replacement):
                ast.copy_location(part, node)
            result = ast.IfExp(_call(AT, point), mutation.replacement, result)
        else:
            name = {"wrong": WRONG, "void": VOID, "negate": NEGATE}[mutation.action]
            result = _call(name, point, result, ast.Constant(mutation.idle))
    for point in marks:  # A mark is never switched on.
        result = ast.BoolOp(ast.Or(), [_call(AT, point), result])
    return _placed(result, node)


def _switch_body(node: ast.AST, marks: Sequence[ast.stmt], drops: Sequence[str]) -> None:
    """A function or clause is executed when its body is entered."""
    body: list[ast.stmt] = vars(node)["body"]
    added = list(marks)
    for point in drops:
        if isinstance(node, FUNCTIONS):
            added.append(_placed(ast.If(_call(AT, point), [ast.Return()], []), node))
        elif isinstance(node, ast.ExceptHandler):
            added.append(_placed(ast.If(_call(AT, point), [ast.Raise()], []), node))
        else:
            guards = [each for each in (vars(node)["guard"], _is_off(point)) if each]
            vars(node)["guard"] = _placed(ast.BoolOp(ast.And(), [ast.Constant(True), *guards]), node)
    start = int(isinstance(node, FUNCTIONS) and ast.get_docstring(node) is not None)
    body[start:start] = added


def _call(name: str, point: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), [ast.Constant(point), *arguments], [])


def _is_off(point: str) -> ast.expr:
    return ast.UnaryOp(ast.Not(), _call(AT, point))


def _placed(new: Syntax, beside: ast.AST) -> Syntax:
    return ast.fix_missing_locations(ast.copy_location(new, getattr(beside, "pattern", beside)))


def _describe(point: str, mutation: Mutation, line: int) -> list[Switch]:
    """For a break of a value, the broken text is known only once a trial has seen that value."""
    original = _source(mutation.node)
    broken = ""
    if mutation.replacement:
        broken = _source(mutation.replacement).replace("__import__('contextlib').", "")
    elif mutation.action == "negate":
        broken = f"not ({original})"
    elif mutation.action == "stop":
        broken = "break"
    points = [point]
    if mutation.action == "wrong":
        points = [f"{point}:{variant}" for variant in range(mutation.variants)]
    line = getattr(mutation.node, "lineno", line)
    return [
        Switch(
            point=each,
            tier=mutation.tier,
            line=line,
            original=original,
            broken=broken,
            undoes_edit=mutation.undoes_edit,
        )
        for each in points
    ]


def _source(node: ast.AST) -> str:
    lines = ast.unparse(node).strip().splitlines()
    text = next(line for line in lines if not line.startswith("@"))
    text = text.encode("utf-8", "backslashreplace").decode()
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 3] + "..."
