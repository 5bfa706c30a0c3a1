"""Which statements give a module-level name its value, or alter what it holds."""

from weakref import WeakKeyDictionary

from auditor.collect.lookups import assigned, callee
from auditor.symbolic.interpreter.storage import MUTATORS
from auditor.symbolic.terms import root
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Node, pack, walk
from auditor.syntax.uses import Uses

_SHAPING: WeakKeyDictionary[Scope, dict[str, list[int]]] = WeakKeyDictionary()
_LATER: WeakKeyDictionary[Scope, dict[str, tuple[Node, ...]]] = WeakKeyDictionary()


def module_statements(scope: Scope, name: str) -> list[int]:
    """The positions of the statements in a module or class body that bind a name or may alter what it holds."""
    if scope not in _SHAPING:
        shaping = _SHAPING[scope] = {}
        for position, statement in enumerate(scope.body):
            block = Scope((statement,))
            names = {definition.name for definition in block.ordered}
            names.update(name for inner, _ in block.statements() for name in altered_names(inner))
            for each in names:
                shaping.setdefault(each, []).append(position)
        for table, positions in registrations(scope).items():
            shaping[table] = sorted({*shaping.get(table, ()), *positions})
    return _SHAPING[scope].get(name, [])


def registrations(scope: Scope) -> dict[str, list[int]]:
    """For each table that a module fills through a function of its own, as `@case` may: that function and its uses."""
    users: dict[str, list[int]] = {}
    for position, statement in enumerate(scope.body):
        applied = statement[3] if statement[0] == "def" else statement[4] if statement[0] == "class" else ()
        for each in map(callee, statement[1:] if statement[0] == "expr" else applied):
            if each[0] == "name" and each[1] in scope.bindings:
                users.setdefault(each[1], []).append(position)
    found: dict[str, list[int]] = {}
    for position, statement in enumerate(scope.body if users else ()):
        if statement[0] == "def" and statement[1] in users:
            for name in {chain[0] for chain in Uses(*statement[4][2]).stores if len(chain) == 1}:
                found.setdefault(name, []).extend((position, *users[statement[1]]))
    return found


def altered_names(statement: Node) -> list[str]:
    """The names whose values a statement may alter in place: `x.pop()`, `x[0] = 1`, `shuffle(x)`."""
    match statement:
        case ("assign" | "del", targets, *_):
            touched = [target for target in targets if target[0] != "name"]
        case ("augassign", _, target, _):
            touched = [target]
        case ("expr", ("call", function, args, _)):
            touched = [*args, *([function] if function[0] == "attr" else [])]
        case _:
            return []
    return [start[1] for start in map(root, touched) if start[0] == "name"]


def later_alterations(module: Scope) -> dict[str, tuple[Node, ...]]:
    """For each table that a module writes out, the code in its functions that alters it."""
    if module not in _LATER:
        values = ((each.name, assigned(each)) for each in module.ordered if each.kind == "variable")
        tables = {
            name: pack(name) for name, value in values if value and value[0] in ("list", "dict", "set") and value[1]
        }
        found: dict[str, tuple[Node, ...]] = {}
        for function in (each for each in module.definitions() if tables and each.kind == "function"):
            for name in (name for name, needle in tables.items() if needle in function.node[4][1]):
                found[name] = found.get(name, ()) + _alterations_in(function, name)
        _LATER[module] = {name: nodes for name, nodes in found.items() if nodes}
    return _LATER[module]


def _alterations_in(function: Definition, name: str) -> tuple[Node, ...]:
    nodes = list(walk(function.body))
    is_assigned = any(node[0] == "assign" and ("name", name) in node[1] for node in nodes)
    if is_assigned and ("global", (("name", name),)) not in nodes:
        return ()  # a local of the same name
    return tuple(
        node
        for node in nodes
        if (node[0] in ("assign", "del") and any(root(target) == ("name", name) for target in node[1]))
        or (node[0] == "call" and node[1][-1] in MUTATORS and root(node[1]) == ("name", name))
    )
