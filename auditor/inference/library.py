"""Calls of builtins and of other libraries."""

import math
from collections.abc import Callable

from auditor.inference import names, operators, quantities
from auditor.inference.classes import is_instance
from auditor.inference.literals import as_term, as_terms, from_term
from auditor.inference.machine import Machine
from auditor.inference.values import (
    PLAIN,
    UNKNOWN,
    Arguments,
    BuiltinMethod,
    Callback,
    Double,
    Foreign,
    Instance,
    Items,
    Key,
    Table,
    Value,
    forget,
    is_plain,
    symbol_of,
)
from auditor.symbolic.normalise import folding
from auditor.symbolic.normalise.folding.values import evaluate
from auditor.symbolic.terms import AttributeTerm, External, Ref
from auditor.syntax.tree import NONE, Constant, Int, Str

# These look at a function or class without calling it.
INSPECTORS = frozenset(
    "callable hasattr isinstance issubclass id repr str type dir cast signature getdoc getsource getfullargspec "
    "isfunction isclass ismethod iscoroutinefunction get_type_hints raises suppress".split()
)
# Given plain values, these modules give plain values, and so do the methods of what they give.
_PLAIN_MODULES = frozenset(
    "base64 csv datetime decimal fractions hashlib hmac httpx io json logging math os pathlib random re requests "
    "secrets shutil socket sqlite3 statistics string struct tempfile textwrap time unicodedata urllib uuid".split()
)
_SCALAR_BUILTINS = frozenset("bool float format hash id int len open print repr str callable hasattr".split())
_MOCKS = frozenset({"Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec"})
_TEXT_METHODS = frozenset(
    "capitalize casefold find isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isspace "
    "isupper partition removeprefix removesuffix rfind rpartition rsplit".split()
)
_READING_METHODS = frozenset("copy count get index items keys values union intersection difference issubset".split())
_FUNCTIONS: dict[str, Callable[..., object]] = {
    "divmod": divmod,
    "math.floor": math.floor,
    "math.ceil": math.ceil,
    "math.sqrt": math.sqrt,
    "math.isnan": math.isnan,
    "math.isfinite": math.isfinite,
}


def call_external(machine: Machine, name: str, arguments: Arguments) -> Value:
    module, _, _ = name.partition(".")
    _, _, last = name.rpartition(".")
    if last in _MOCKS or name == "types.SimpleNamespace":
        return Double(dict(arguments.keywords), is_mock=last in _MOCKS)
    if name.endswith("patch.multiple"):
        _patch_several(machine, arguments)
    if not arguments.are_partial and (result := _on_objects(machine, name, arguments) or _folded(name, arguments)):
        return result
    if quantity := quantities.construct(name, arguments):
        return quantity
    if name in ("int", "float") and len(arguments.every) == 1 and isinstance(arguments.every[0], Str):
        raise machine.throw(Foreign("ValueError"))  # Folding would have given any result that there is.
    if name == "sys.exit":
        raise machine.throw(Foreign("SystemExit"))
    if name == "getattr":
        machine.record.is_complete = False
    if name in _SCALAR_BUILTINS or last in INSPECTORS - {"type", "cast"}:
        return machine.unknown(PLAIN)
    if last.endswith(("Error", "Exception", "Warning")):
        return Foreign(name)
    if (module in _PLAIN_MODULES or module == name) and all(map(is_plain, arguments.every)):
        return machine.unknown(PLAIN)
    result = machine.unfollowed(arguments)
    return Foreign(name) if last[:1].isupper() else result


def _patch_several(machine: Machine, arguments: Arguments) -> None:
    """A normal form has a step for every other kind of patch."""
    match arguments.positional:
        case [Str(value=dotted)]:
            owner = machine.project.resolve_import("", dotted).symbol
        case [Ref() as target]:
            owner = symbol_of(target)
        case _:
            return
    for name, value in arguments.keywords.items():
        if owner and not isinstance(value, Ref):
            machine.patches[owner.child(name)] = value
            machine.mocked.add(owner.child(name))


def _folded(name: str, arguments: Arguments) -> Value | None:
    terms = as_terms(arguments.positional)
    if terms is None or arguments.keywords:
        return None
    if name in _FUNCTIONS:
        return from_term(evaluate(_FUNCTIONS[name], *terms))
    return from_term(folding.pure_call(External(name), terms, {}))


def _on_objects(machine: Machine, name: str, arguments: Arguments) -> Value | None:
    """Builtins whose result is known even where their arguments are not literals."""
    match name, arguments.positional:
        case "isinstance", [value, classes]:
            return operators.boolean(is_instance(machine, value, classes))
        case "getattr", [Instance() | Double() | Ref() as owner, Str(value=attribute), *_]:
            return machine.passed_on(names.attribute(machine, owner, attribute))
        case "getattr", [owner, Str(value=attribute), *_]:
            names.attribute(machine, owner, attribute)
            return machine.unknown()
        case "type", [Instance(cls=cls)]:
            return machine.passed_on(Ref(*cls))
        case ("typing.cast", [_, value]) | ("asyncio.run", [value]):
            return value
        case "functools.wraps", [_]:
            return Callback(lambda positional: next(iter(positional), UNKNOWN))
        case "bool", [value]:
            return operators.boolean(operators.truth(machine, value))
        case "str" | "repr", [Instance() as value]:
            return operators.special(machine, value, f"__{name}__")
        case "len", [value]:
            members = operators.members_of(value)
            return operators.special(machine, value, "__len__") if members is None else Int(len(members))
        case "dict", []:
            return Table({Str(key): value for key, value in arguments.keywords.items()})
        case _, [value] if not arguments.keywords and name in ("list", "tuple", "iter", "reversed", "enumerate"):
            return _rearranged(name, operators.iterate(machine, value))
        case "zip", [_, *_]:
            columns = [column for column in map(operators.members_of, arguments.positional) if column is not None]
            rows: list[Value] = [Items("tuple", list(row)) for row in zip(*columns, strict=False)]
            return Items("list", rows) if len(columns) == len(arguments.positional) else None
    return None


def _rearranged(name: str, members: list[Value] | None) -> Value | None:
    if members is None:
        return None
    if name == "enumerate":
        return Items("list", [Items("tuple", [Int(position), each]) for position, each in enumerate(members)])
    return Items("tuple" if name == "tuple" else "list", members[::-1] if name == "reversed" else members)


def call_method(machine: Machine, method: BuiltinMethod, arguments: Arguments) -> Value:
    owner, name = method.receiver, method.name
    result = None
    if isinstance(owner, Constant):
        return _of_constant(method, arguments) or machine.unknown(PLAIN)
    if not arguments.are_partial and not arguments.keywords:
        if isinstance(owner, Table):
            result = _of_table(machine, owner, name, arguments.positional)
        else:
            result = _of_items(machine, owner, name, arguments.positional)
    if result:
        return result
    if name in _READING_METHODS:
        part = operators.some_part_of(machine, owner)
        return part if all(map(is_plain, arguments.every)) else machine.unknown()
    machine.can_overwrite(owner)
    forget(owner)
    return machine.unfollowed(arguments)


def _of_constant(method: BuiltinMethod, arguments: Arguments) -> Value | None:
    owner, terms = as_term(method.receiver), as_terms(arguments.positional)
    if owner is None or terms is None or arguments.keywords or arguments.are_partial:
        return None
    is_shrinking = method.name == "replace" and all(
        isinstance(each, Str) and len(each.value) <= 1 for each in terms[1:]
    )
    if method.name in _TEXT_METHODS or is_shrinking:
        return from_term(evaluate(lambda text, *rest: getattr(text, method.name)(*rest), owner, *terms))
    return from_term(folding.pure_call(AttributeTerm(owner, method.name), terms, {}))


def _of_items(machine: Machine, items: Items, name: str, args: list[Value]) -> Value | None:
    if items.members is None:
        return None
    match name, args:
        case "copy", []:
            return Items(items.kind, list(items.members))
        case "append", [value] if machine.can_overwrite(items):
            items.members.append(value)
            return NONE
        case "add", [value] if isinstance(value, Key) and machine.can_overwrite(items):
            items.members += [] if value in items.members else [value]
            return NONE
        case "extend", [Items(members=list(more))] if len(more) < folding.MAX_ITEMS and machine.can_overwrite(items):
            items.members += more
            return NONE
        case "pop", [] | [Int(value=0 | -1)] if items.members and machine.can_overwrite(items):
            return items.members.pop(0 if args == [Int(0)] else -1)
    return None


def _of_table(machine: Machine, table: Table, name: str, args: list[Value]) -> Value | None:
    entries = table.entries
    if entries is None:
        return None
    match name, args:
        case "copy", []:
            return Table(dict(entries))
        case "keys" | "values", []:
            return Items("list", list(entries if name == "keys" else entries.values()))
        case "items", []:
            return Items("list", [Items("tuple", [key, value]) for key, value in entries.items()])
        case "get" | "pop" | "setdefault", [key, *defaults] if isinstance(key, Key):
            is_there = operators.truth(machine, operators.compare(machine, "in", key, table))
            if is_there != (key in entries) or (name != "get" and not machine.can_overwrite(table)):
                return None
            if name == "pop" and not is_there and not defaults:
                raise machine.throw(Foreign("KeyError"))
            lookups = {"get": entries.get, "pop": entries.pop, "setdefault": entries.setdefault}
            look_up: Callable[[Key, Value], Value] = lookups[name]
            return look_up(key, defaults[0] if defaults else NONE)
    return None
