"""Marks and decorators that reach a test from outside its own `def`."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.classes import ancestry
from auditor.collect.collector import Test
from auditor.collect.lookups import MAX_HOPS, Lookups, assigned, callee, never_runs, spelled
from auditor.project.symbol import Symbol
from auditor.syntax.module import Scope
from auditor.syntax.nodes import Node, dotted, walk


class Mark(Struct, frozen=True):
    path: str  # the file whose names `node` uses
    node: Node  # a raw expression, used as a decorator would be
    scope: str = ""  # the class whose body it stands in
    conditions: tuple[Node, ...] = ()  # of the blocks around the statement that applies it


Applied = dict[str, list[Mark]]  # by the qualname that they apply to; "" is the module


def applied_marks(lookups: Lookups, path: str) -> Applied:
    module = lookups.module(path)
    applied: Applied = {}
    scopes = [module, *(each.members for each in module.definitions() if each.members is not None)]
    for scope in scopes:
        owner = scope.prefix.rstrip(".")
        for statement, conditions in scope.statements():
            for subject, node in () if never_runs(conditions) else _applications(lookups, path, scope, statement):
                marks = _each_mark(lookups, Mark(path, node, owner))
                given = () if statement[0] == "class" else conditions  # A class and its marks come or go together.
                qualname = ".".join(filter(None, (owner, *subject)))
                applied.setdefault(qualname, []).extend(replace(mark, conditions=given) for mark in marks)
    if "*" in module.bindings and "pytestmark" not in module.bindings:
        found = lookups.find(path, ("name", "pytestmark"))
        if found and (value := assigned(found[1])):
            applied.setdefault("", []).extend(_each_mark(lookups, Mark(found[0].path, value)))
    return applied


def marked_symbols(lookups: Lookups, test: Test) -> list[Symbol]:
    """Everything whose marks reach a test: its module, its classes and their bases, and its function."""
    symbols = [Symbol(test.path, "")]
    for cls in test.classes:
        symbols += [symbol for symbol, _ in ancestry(lookups, cls)[0]]
    symbols.append(Symbol(test.path, ".".join(test.id[len(test.path) + 2 :].split("::"))))
    return list(dict.fromkeys([*symbols, test.function] if test.function else symbols))


def own_marks(test: Test) -> list[Mark]:
    if test.function is None or test.definition is None or test.kind == "doctest":
        return []
    return [Mark(test.function.path, node) for node in test.definition.decorators]


def read_mark(lookups: Lookups, mark: Mark) -> tuple[str, Mark] | None:
    """The name of a `pytest.mark.NAME`, and the mark with aliases replaced. None for another decorator."""
    path, target = lookups.value(mark.path, callee(mark.node))
    parts = spelled(lookups.module(path), callee(target)).split(".")
    if parts[-1] == "with_args":
        parts.pop()
    if parts[-2:-1] != ["mark"]:
        return None
    return parts[-1], mark if mark.node[0] == "call" else Mark(path, target)


def row_marks(lookups: Lookups, mark: Mark) -> set[str]:
    """The names of the marks on single rows of a `parametrize`."""
    names = set()
    for rows in (*mark.node[2][1:2], *(each[2] for each in mark.node[3])) if mark.node[0] == "call" else ():
        path, rows = lookups.value(mark.path, rows)
        for node in _marks_arguments(rows):
            found = (read_mark(lookups, each) for each in _each_mark(lookups, Mark(path, node)))
            names |= {each[0] for each in found if each}
    return names


@lru_cache(maxsize=4096)  # tables are long, and outlive many changes to their file
def _marks_arguments(rows: Node) -> list[Node]:
    return [node[2] for node in walk(rows) if node[:2] == ("kw", "marks")]


def _applications(lookups: Lookups, path: str, scope: Scope, statement: Node) -> Iterator[tuple[tuple[str, ...], Node]]:
    """The names of each thing that a statement marks, () for its scope, with the mark or marks."""
    match statement:
        case ("class", name, _, _, decorators, *_):
            yield from (((name,), decorator) for decorator in decorators)
        case ("from", "pytestmark", _, _):
            yield (), ("name", "pytestmark")
        case ("assign", (target, *_), value) | ("augassign", _, target, value) | ("field", target, _, value):
            parts = dotted(target)
            if parts and value and parts[-1] == "pytestmark":
                yield parts[:-1], value
            elif parts and value and value[0] == "call" and _wraps_own(scope, value):
                yield dotted(value[2][0]) or (), value[1]
        case ("expr", ("call", function, (*_, argument), _)):
            parts, subject = dotted(function), dotted(argument)
            if parts and parts[-2:-1] == ("pytestmark",) and parts[-1] in ("append", "extend", "insert"):
                yield parts[:-2], argument
            elif subject and _wraps_own(scope, statement[1]) and _is_mark(lookups, path, function):
                yield subject, function


def _wraps_own(scope: Scope, call: Node) -> bool:
    parts = dotted(call[2][0]) if len(call[2]) == 1 else None
    return parts is not None and any(each.kind != "variable" for each in scope.bindings.get(parts[0], ()))


def _is_mark(lookups: Lookups, path: str, node: Node) -> bool:
    is_unittest = spelled(lookups.module(path), callee(node)).startswith("unittest.")
    return is_unittest or read_mark(lookups, Mark(path, node)) is not None


def _each_mark(lookups: Lookups, mark: Mark, depth: int = 0) -> Iterator[Mark]:
    """Take lists, and sums of lists, apart."""
    path, node = lookups.value(mark.path, mark.node)
    if node[0] in ("list", "tuple"):
        parts = [item[1] if item[0] == "star" else item for item in node[1]]
    else:
        parts = list(node[2:]) if node[:2] == ("binary", "+") else [None]
    if parts == [None] or depth > MAX_HOPS // 3:
        yield Mark(path, node, mark.scope if path == mark.path else "")
        return
    for part in parts:
        yield from _each_mark(lookups, Mark(path, part, mark.scope if path == mark.path else ""), depth + 1)
