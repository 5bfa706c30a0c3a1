"""The ways to break one statement: at the parts that an edit touched, or else as a whole."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator

from .edits import Edit, called_name
from .equivalents import has_only_equivalent_breaks
from .expressions import CRUDE, SHARP, Expressions, Mutation, is_none, swap
from .locate import FUNCTIONS, Located, Target, is_clause

MAX_PARTS = 3
# Code behaves the same without these, so leaving one out is no break.
_TRANSPARENT = frozenset("abstractmethod cache final lru_cache no_type_check overload override wraps".split())
_MAIN_FIELDS = ("value", "test", "iter", "exc", "subject", "type", "guard")
_ALTERS_SCOPE = (ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)


def mutations_of(found: Located, target: Target) -> list[Mutation]:
    if has_only_equivalent_breaks(found, target):
        return []
    expressions = Expressions(found.node)
    if found.other and target["opens_path"]:
        choices = [each for each in Edit(found.other, found.node).new_choices if not expressions.is_wording(each)]
        if choices:
            return [mutation for each in choices[:MAX_PARTS] for mutation in expressions.of_choice(each)]
    at_parts = list(_at_edited_parts(found, expressions))
    if at_parts:
        return at_parts
    if not isinstance(found.node, ast.expr):
        return list(_of_statement(found.node, expressions))
    if target["kind"] == "default":
        return list(expressions.of_named_value(found.node, target["name"]))
    call = found.node if isinstance(found.node, ast.Call) else ast.Call(found.node, [], [])
    return [] if called_name(call) in _TRANSPARENT else [swap(found.node, "lambda undecorated: undecorated", SHARP)]


def swap_for_other_version(found: Located) -> Mutation | None:
    """Put the other revision's expression in this one's place, where that can't change how the rest compiles."""
    if found.other is None:
        return None
    node, other = found.node, found.other
    if not isinstance(node, ast.expr):
        field = next((name for name in _MAIN_FIELDS if isinstance(getattr(node, name, None), ast.expr)), "")
        if type(node) is not type(other) or not isinstance(getattr(other, field, None), ast.expr):
            return None
        node, other = getattr(node, field), getattr(other, field)
    if not isinstance(other, ast.expr) or ast.dump(node) == ast.dump(other):
        return None
    if not _scope_features(other) <= _scope_features(node):
        return None
    return Mutation("swap", node, SHARP, copy.deepcopy(other))


def _scope_features(node: ast.AST) -> set[str]:
    features = [each for each in ast.walk(node) if isinstance(each, _ALTERS_SCOPE) or getattr(each, "is_async", False)]
    return {ast.dump(each.target) if isinstance(each, ast.NamedExpr) else type(each).__name__ for each in features}


def _at_edited_parts(found: Located, expressions: Expressions) -> Iterator[Mutation]:
    node = found.node
    if found.other is None or isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        return
    parts = [expressions.around(part) for part in Edit(found.other, node).new_parts]
    whole = [None, node, *(getattr(node, name, None) for name in ("value", "exc", "iter", "type"))]
    if any(part in whole for part in parts):
        return
    # A positional None, as in `get(key, None)`, spells out a default and has no wrong value of its own.
    parts = [part for part in parts if not (is_none(part) and expressions.is_positional(part))]
    inner = [part for part in dict.fromkeys(parts) if part and not expressions.is_wording(part)]
    for part in inner[:MAX_PARTS]:
        yield from expressions.of_part(part)


def _of_statement(node: ast.AST, expressions: Expressions) -> Iterator[Mutation]:
    drop = Mutation("drop", node, SHARP)
    if isinstance(node, ast.Return):
        yield from _of_return(node, expressions)
    elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
        first, *_ = node.targets if isinstance(node, ast.Assign) else [node.target]
        yield from expressions.of_named_value(node.value, ast.unparse(first))
    elif isinstance(node, ast.AugAssign):
        yield drop
        yield Mutation("wrong", node.value, SHARP, variants=2)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield) and node.value.value:
        yield from expressions.of_value(node.value.value)
    elif isinstance(node, ast.Raise):
        yield drop
        if node.exc:
            yield swap(node.exc, "Exception()", SHARP)
    elif isinstance(node, ast.Continue):  # It often only saves work, and then leaving it out changes nothing.
        yield drop
        yield Mutation("stop", node, SHARP)
    elif isinstance(node, (ast.Expr, ast.Delete, ast.Break, ast.AsyncFor)):
        yield drop
    elif isinstance(node, (ast.Import, ast.ImportFrom, ast.AnnAssign)):
        yield Mutation("drop", node, CRUDE)
    else:
        yield from _of_header(node, expressions)


def _of_return(node: ast.Return, expressions: Expressions) -> Iterator[Mutation]:
    if node.value is None or is_none(node.value):
        yield Mutation("drop", node, SHARP)
    if is_none(node.value) and node.value:
        yield swap(node.value, "object()", SHARP)
    elif isinstance(node.value, ast.Dict) and not node.value.keys:
        yield swap(node.value, "{'': None}", SHARP)
    elif node.value:
        yield from expressions.of_value(node.value)


def _of_header(node: ast.AST, expressions: Expressions) -> Iterator[Mutation]:
    if isinstance(node, (ast.If, ast.While, ast.Assert)):
        yield Mutation("negate", node.test, SHARP)
    elif isinstance(node, ast.For):
        yield swap(node.iter, "()", SHARP)
    elif isinstance(node, (ast.With, ast.AsyncWith)):
        for item in node.items:
            if item.optional_vars:
                yield from expressions.of_value(item.context_expr)
            elif isinstance(node, ast.With):
                yield swap(item.context_expr, "__import__('contextlib').nullcontext()", SHARP)
            else:
                yield swap(item.context_expr, "__import__('contextlib').AsyncExitStack()", SHARP)
    elif isinstance(node, ast.ExceptHandler) and node.type:
        yield swap(node.type, "()", SHARP)
    elif isinstance(node, ast.ClassDef) and node.bases:
        yield from (swap(base, "type('Base', (), {})", SHARP) for base in node.bases[:MAX_PARTS] if _is_plain(base))
    elif isinstance(node, (*FUNCTIONS, ast.ClassDef)) or is_clause(node):
        yield Mutation("drop", node, SHARP if is_clause(node) else CRUDE)
    elif subject := getattr(node, "subject", None):
        yield from expressions.of_value(subject)


def _is_plain(base: ast.expr) -> bool:
    return not isinstance(base, ast.Starred)
