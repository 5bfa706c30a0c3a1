"""Which statements give a module-level name its value, or alter what it holds."""

from weakref import WeakKeyDictionary

from auditor.collect.lookups import callee
from auditor.models.containers import BUILTIN_MUTATORS
from auditor.project.bindings import assigned
from auditor.symbolic.interpreter.containers import root_expression
from auditor.syntax.module import Scope
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Call,
    ClassDef,
    Delete,
    DictDisplay,
    Expr,
    ExprStatement,
    FunctionDef,
    Global,
    ListDisplay,
    Name,
    PackedBody,
    SetDisplay,
    Statement,
)
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.use_finder import uses_of
from auditor.syntax.words import words_in

Alteration = Assign | Delete | Call

_SHAPING: WeakKeyDictionary[Scope, dict[str, list[int]]] = WeakKeyDictionary()
_LATER: WeakKeyDictionary[Scope, dict[str, tuple[Alteration, ...]]] = WeakKeyDictionary()


def shaping_positions(scope: Scope, name: str) -> list[int]:
    """The positions of the statements in a module or class body that bind a name or may alter what it holds."""
    if scope not in _SHAPING:
        _SHAPING[scope] = _find_shaping_positions(scope)
    return _SHAPING[scope].get(name, [])


def _find_shaping_positions(scope: Scope) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for position, statement in enumerate(scope.body):
        block = Scope((statement,))
        names = {definition.name for definition in block.ordered}
        names.update(name for inner, _ in block.statements() for name in altered_names(inner))
        for name in names:
            found.setdefault(name, []).append(position)
    for table, positions in registrations(scope).items():
        found[table] = sorted({*found.get(table, ()), *positions})
    return found


def registrations(scope: Scope) -> dict[str, list[int]]:
    """The tables that a module fills through a function of its own, such as a `@case` decorator.

    For each, the positions of that function and of the statements that apply it.
    """
    users: dict[str, list[int]] = {}
    for position, statement in enumerate(scope.body):
        for function in map(callee, _applied_by(statement)):
            if isinstance(function, Name) and function.id in scope.bindings:
                users.setdefault(function.id, []).append(position)
    found: dict[str, list[int]] = {}
    for position, statement in enumerate(scope.body if users else ()):
        if isinstance(statement, FunctionDef) and statement.name in users:
            for table in _tables_filled_by(statement):
                found.setdefault(table, []).extend((position, *users[statement.name]))
    return found


def _applied_by(statement: Statement) -> tuple[Expr, ...]:
    if isinstance(statement, (FunctionDef, ClassDef)):
        return statement.decorators
    return (statement.value,) if isinstance(statement, ExprStatement) else ()


def _tables_filled_by(function: FunctionDef) -> set[str]:
    uses = function.body.uses if isinstance(function.body, PackedBody) else uses_of(function)
    return {name for name, *attributes in uses.stores if not attributes}


def altered_names(statement: Statement) -> list[str]:
    """The names whose values a statement may alter in place: `x.pop()`, `x[0] = 1`, `shuffle(x)`."""
    if type(statement) is Assign or type(statement) is Delete:
        touched: list[Expr] = [target for target in statement.targets if not isinstance(target, Name)]
    elif type(statement) is AugAssign:
        touched = [statement.target]
    elif type(statement) is ExprStatement and type(statement.value) is Call:
        touched = list(statement.value.args)
        if isinstance(statement.value.function, Attribute):
            touched.append(statement.value.function)
    else:
        return []
    return [start.id for start in map(root_expression, touched) if isinstance(start, Name)]


def later_alterations(module: Scope) -> dict[str, tuple[Alteration, ...]]:
    """For each table that a module writes out, the code in its functions that alters it."""
    if module not in _LATER:
        _LATER[module] = _find_later_alterations(module)
    return _LATER[module]


def _find_later_alterations(module: Scope) -> dict[str, tuple[Alteration, ...]]:
    variables = [definition for definition in module.ordered if definition.kind == "variable"]
    tables = dict.fromkeys(variable.name for variable in variables if _is_table(assigned(variable)))
    if not tables:
        return {}
    found: dict[str, tuple[Alteration, ...]] = {}
    for function in filter(None, (definition.function for definition in module.definitions())):
        words = words_in(function.body)
        for table in tables:
            if table in words:
                found[table] = found.get(table, ()) + _alterations_in(function, Name(table))
    return {table: alterations for table, alterations in found.items() if alterations}


def _is_table(value: Expr | None) -> bool:
    if isinstance(value, DictDisplay):
        return bool(value.pairs)
    return isinstance(value, (ListDisplay, SetDisplay)) and bool(value.items)


def _alterations_in(function: FunctionDef, table: Name) -> tuple[Alteration, ...]:
    nodes = list(walk(body_of(function)))
    is_assigned = any(type(node) is Assign and table in node.targets for node in nodes)
    if is_assigned and Global((table,)) not in nodes:
        return ()  # a local of the same name
    return tuple(node for node in nodes if isinstance(node, (Assign, Delete, Call)) and _alters(node, table))


def _alters(node: Alteration, table: Name) -> bool:
    if isinstance(node, Call):
        return final_name(node.function) in BUILTIN_MUTATORS and root_expression(node.function) == table
    return table in map(root_expression, node.targets)
