"""Statements whose usual break gives a program that behaves the same. No test could notice it, so it is not made."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from .edits import called_name
from .expressions import is_none
from .locate import FUNCTIONS, Located, Target

# The standard library's calls whose result closes itself once nothing refers to it.
_OPENERS = frozenset(
    """open io.open os.fdopen os.scandir StringIO io.StringIO BytesIO io.BytesIO socket.socket sqlite3.connect
    tempfile.TemporaryFile tempfile.NamedTemporaryFile urlopen urllib.request.urlopen""".split()
)
_REFLECTION = frozenset("locals vars eval exec".split())


def has_only_equivalent_breaks(found: Located, target: Target) -> bool:
    node, scope = found.node, found.scope
    if target["kind"] == "default":
        return _is_ignored_parameter(target["name"], scope)
    if found.other is not None:
        return False
    if isinstance(node, ast.Expr):
        return _closes_a_local(node.value, scope)
    stored = _sole_target(node)
    if not isinstance(stored, (ast.Name, ast.Attribute)) or not isinstance(node, (ast.Assign, ast.AnnAssign)):
        return False
    if is_none(node.value) and _is_only_dereferenced(stored, scope, found.module):
        return True
    return isinstance(stored, ast.Name) and _is_literal(node.value) and _is_dead_store(node, stored.id, scope)


def _is_ignored_parameter(name: str, function: ast.AST) -> bool:
    """One that a protocol asks for, as in `__get__`, or that is named as unused. Any other may have been forgotten."""
    if not isinstance(function, FUNCTIONS) or not (name.startswith("_") or function.name.endswith("__")):
        return False
    is_unread = not any(_mentions(statement, name) for statement in function.body)
    return is_unread and function.name not in ("__init__", "__new__", "__call__") and not function.decorator_list


def _closes_a_local(call: ast.expr, function: ast.AST) -> bool:
    """A file that the function opened, and lends to nobody, is closed when the function ends."""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "close"):
        return False
    file = call.func.value
    if not isinstance(file, ast.Name) or not _is_plain_local(file.id, function):
        return False
    others = [holder for holder in _holders(function, file) if not isinstance(holder, ast.Attribute)]
    return bool(others) and all(_is_opening(holder) for holder in others)


def _is_opening(node: ast.AST) -> bool:
    value = node.value if isinstance(node, (ast.Assign, ast.AnnAssign)) and _sole_target(node) else None
    return isinstance(value, ast.Call) and ast.unparse(value.func) in _OPENERS


def _is_only_dereferenced(stored: ast.expr, scope: ast.AST, module: ast.Module) -> bool:
    """A placeholder that nothing compares, tests or passes on. Any object in its place would crash as None does."""
    name = str(_name_of(stored))
    uses: list[ast.AST] = []
    if isinstance(stored, ast.Name) and _is_plain_local(name, scope):
        uses += _holders(scope, stored)
    elif name.startswith("_") and not name.endswith("__"):  # Other modules may read a public one.
        uses += _holders(module, stored)
    reads = [each for each in uses if not _stores(each, stored)]
    return bool(reads) and all(_dereferences(each, stored) for each in reads)


def _holders(scope: ast.AST, stored: ast.expr) -> Iterator[ast.AST]:
    """The parent of each place that has the same name, as a variable or as an attribute."""
    for holder in ast.walk(scope):
        if any(_name_of(child) == _name_of(stored) for child in ast.iter_child_nodes(holder)):
            yield holder


def _name_of(node: ast.AST | None) -> object:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):  # as in `getattr(self, "_name")`
        return node.value
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def _stores(holder: ast.AST, stored: ast.expr) -> bool:
    return _name_of(_sole_target(holder)) == _name_of(stored) != _name_of(getattr(holder, "value", None))


def _dereferences(holder: ast.AST, stored: ast.expr) -> bool:
    if isinstance(holder, ast.Call):
        return _name_of(holder.func) == _name_of(stored)
    return isinstance(holder, (ast.Attribute, ast.Subscript)) and _name_of(holder.value) == _name_of(stored)


def _is_dead_store(statement: ast.stmt, name: str, function: ast.AST) -> bool:
    """Only at the top level of a function, where no handler or loop can come back to read it."""
    if not isinstance(function, FUNCTIONS) or statement not in function.body or not _is_plain_local(name, function):
        return False
    return _overwrites(function.body[function.body.index(statement) + 1 :], name)


def _overwrites(block: Sequence[ast.stmt], name: str) -> bool:
    """Whether every way through a block assigns the name, or leaves the function, before anything reads it."""
    for statement in block:
        if isinstance(statement, ast.If) and not _mentions(statement.test, name):
            if _overwrites(statement.body, name) and _overwrites(statement.orelse, name):
                return True
        elif isinstance(statement, ast.Try) and not any(_mentions(each, name) for each in statement.finalbody):
            ways = [statement.body, *(handler.body for handler in statement.handlers)]
            if all(_overwrites(way, name) for way in ways):
                return True
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            target = _sole_target(statement)
            if isinstance(target, ast.Name) and target.id == name:
                return not _mentions(statement.value, name)
        if _mentions(statement, name):
            return False
        if isinstance(statement, (ast.Return, ast.Raise)):
            return True
    return False


def _is_plain_local(name: str, function: ast.AST) -> bool:
    """Whether only the function's own statements can see it."""
    if not isinstance(function, FUNCTIONS):
        return False
    for node in (each for statement in function.body for each in ast.walk(statement)):
        if isinstance(node, (ast.Global, ast.Nonlocal)) and name in node.names:
            return False
        if isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef, ast.GeneratorExp)) and _mentions(node, name):
            return False
    return not _reflects(function)


def _mentions(tree: ast.AST, name: str) -> bool:
    return _reflects(tree) or any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))


def _reflects(tree: ast.AST) -> bool:
    return any(isinstance(node, ast.Call) and called_name(node) in _REFLECTION for node in ast.walk(tree))


def _sole_target(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Assign) and len(node.targets) == 1:
        return node.targets[-1]
    return node.target if isinstance(node, ast.AnnAssign) else None


def _is_literal(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) or (node is not None and ast.unparse(node) in ("[]", "{}", "()"))
