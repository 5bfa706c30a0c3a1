"""The statements that put a mark on a module, class or function, other than a function's own decorators."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.lookups import Lookups, callee
from auditor.project.bindings import assigned, never_runs
from auditor.project.values import spelled
from auditor.syntax.module import Conditions, Scope
from auditor.syntax.nodes import (
    Assign,
    AugAssign,
    BinaryOp,
    Call,
    ClassDef,
    Expr,
    ExprStatement,
    Field,
    ImportFrom,
    ListDisplay,
    Name,
    Starred,
    Statement,
    TupleDisplay,
)
from auditor.syntax.queries import dotted

_MAX_LIST_DEPTH = 4  # Lists of marks may name other lists, and so form a cycle.
_PYTESTMARK = Name("pytestmark")


class Mark(Struct, frozen=True):
    path: str  # the file whose names `node` uses
    node: Expr  # used as a decorator would be
    scope: str = ""  # the class whose body it stands in
    conditions: Conditions = ()  # of the blocks around the statement that applies it


class NamedMark(NamedTuple):
    name: str  # the NAME of `pytest.mark.NAME`
    mark: Mark


class _Application(NamedTuple):
    subject: tuple[str, ...]  # the names of what is marked, from the statement's scope; () for the scope itself
    marks: Expr  # one mark, or a list


def applied_marks(lookups: Lookups, path: str) -> dict[str, list[Mark]]:
    """A file's marks, by the qualname that they apply to; "" is the module."""
    module = lookups.module(path)
    applied: dict[str, list[Mark]] = {}
    class_bodies = [each.members for each in module.definitions() if each.members is not None]
    for scope in (module, *class_bodies):
        for qualname, mark in _marks_in(lookups, path, scope):
            applied.setdefault(qualname, []).append(mark)

    may_be_star_imported = "*" in module.bindings and "pytestmark" not in module.bindings
    if may_be_star_imported and (found := lookups.find(path, _PYTESTMARK)) and (value := assigned(found.definition)):
        applied.setdefault("", []).extend(split_marks(lookups, Mark(found.symbol.path, value)))
    return applied


def read_mark(lookups: Lookups, mark: Mark) -> NamedMark | None:
    """The name of a pytest mark, and the mark with aliases replaced. None for any other decorator."""
    path, target = lookups.value(mark.path, callee(mark.node))
    full_name = spelled(lookups.module(path), callee(target)).removesuffix(".with_args")
    owner, _, name = full_name.rpartition(".")
    if owner != "mark" and not owner.endswith(".mark"):
        return None
    if isinstance(mark.node, Call):
        return NamedMark(name, mark)
    return NamedMark(name, Mark(path, target))


def split_marks(lookups: Lookups, marks: Mark, depth: int = 0) -> Iterator[Mark]:
    """Take lists of marks, and sums of lists, apart."""
    path, node = lookups.value(marks.path, marks.node)
    scope = marks.scope if path == marks.path else ""
    parts = _list_parts(node)
    if parts is None or depth > _MAX_LIST_DEPTH:
        yield Mark(path, node, scope)
        return
    for part in parts:
        yield from split_marks(lookups, Mark(path, part, scope), depth + 1)


def _list_parts(node: Expr) -> list[Expr] | None:
    if isinstance(node, (ListDisplay, TupleDisplay)):
        return [item.value if isinstance(item, Starred) else item for item in node.items]
    if isinstance(node, BinaryOp) and node.op == "+":
        return [node.left, node.right]
    return None


def _marks_in(lookups: Lookups, path: str, scope: Scope) -> Iterator[tuple[str, Mark]]:
    """Each mark that one module or class body applies, after the qualname that it applies to."""
    owner = scope.prefix.rstrip(".")
    for statement, conditions in scope.statements():
        if never_runs(conditions):
            continue
        for subject, marks in _applications(lookups, path, scope, statement):
            qualname = ".".join(filter(None, (owner, *subject)))
            # Whenever a class exists it has its decorators, so they count as unconditional.
            applies_when = () if isinstance(statement, ClassDef) else conditions
            for mark in split_marks(lookups, Mark(path, marks, owner)):
                yield qualname, replace(mark, conditions=applies_when)


def _applications(lookups: Lookups, path: str, scope: Scope, statement: Statement) -> list[_Application]:
    if type(statement) is ClassDef:
        return [_Application((statement.name,), decorator) for decorator in statement.decorators]
    if type(statement) is ImportFrom and statement.bound_name == "pytestmark":
        return [_Application((), _PYTESTMARK)]
    if type(statement) is Assign:
        target, *_ = statement.targets
        return _by_assignment(scope, target, statement.value)
    if (type(statement) is AugAssign or type(statement) is Field) and statement.value:
        return _by_assignment(scope, statement.target, statement.value)
    if type(statement) is ExprStatement and type(statement.value) is Call:
        return _by_call(lookups, path, scope, statement.value)
    return []


def _by_assignment(scope: Scope, target: Expr, value: Expr) -> list[_Application]:
    """`pytestmark = marks`, `Cls.pytestmark = marks` or `test_a = mark(test_a)`."""
    match dotted(target):
        case None:
            return []
        case (*subject, "pytestmark"):
            return [_Application(tuple(subject), value)]
    if isinstance(value, Call) and (wrapped := _wrapped_names(scope, value)):
        return [_Application(wrapped, value.function)]
    return []


def _by_call(lookups: Lookups, path: str, scope: Scope, call: Call) -> list[_Application]:
    """`pytestmark.append(mark)` or `mark(test_a)`."""
    match dotted(call.function):
        case (*subject, "pytestmark", "append" | "extend" | "insert") if call.args:
            return [_Application(tuple(subject), call.args[-1])]
    wrapped = _wrapped_names(scope, call)
    if wrapped and _is_mark(lookups, path, call.function):
        return [_Application(wrapped, call.function)]
    return []


def _wrapped_names(scope: Scope, call: Call) -> tuple[str, ...] | None:
    """The names in a call's only argument, if they start at a function, class or import of this scope."""
    match [dotted(argument) for argument in call.args]:
        case [(first, *rest)] if any(each.kind != "variable" for each in scope.bindings.get(first, ())):
            return (first, *rest)
    return None


def _is_mark(lookups: Lookups, path: str, node: Expr) -> bool:
    is_unittest = spelled(lookups.module(path), callee(node)).startswith("unittest.")
    return is_unittest or read_mark(lookups, Mark(path, node)) is not None
