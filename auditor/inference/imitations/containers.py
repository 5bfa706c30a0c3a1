"""Lists, dicts and their kin from `collections`, whose items may be any values."""

from collections import Counter
from collections.abc import Callable

from auditor.inference import operators
from auditor.inference.literals import to_python
from auditor.inference.machine import Machine
from auditor.inference.values import Arguments, Foreign, Items, Key, Table, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import External
from auditor.syntax.tree import NONE, Int, Str

_MAX_CALLS = 12  # of a key or a mapped function
_CHOOSERS: dict[str, Callable[..., object]] = {"sorted": sorted, "min": min, "max": max}


def call(machine: Machine, name: str, arguments: Arguments) -> Value | None:
    """None unless the result is known."""
    name, keywords = name.removeprefix("collections."), arguments.keywords
    match name, arguments.positional:
        case "dict" | "OrderedDict", []:
            return Table({Str(key): value for key, value in keywords.items()})
        case "sorted" | "min" | "max", [items] if "key" in keywords and keywords.keys() <= {"key", "reverse"}:
            return _by_key(machine, name, items, keywords)
        case _ if keywords:
            return None
        case "defaultdict", [factory]:
            return Table({}, factory)
        case "Counter" | "deque", []:
            return _collected(name, [])
        case "list" | "tuple" | "iter" | "reversed" | "enumerate" | "Counter" | "deque", [items]:
            members = None if name == "Counter" and isinstance(items, Table) else operators.iterate(machine, items)
            return None if members is None else _collected(name, members)
        case "map", [function, items]:
            results = _mapped(machine, function, operators.members_of(items))
            return None if results is None else Items("list", results)
        case "zip", [_, *_]:
            columns = [column for column in map(operators.members_of, arguments.positional) if column is not None]
            rows: list[Value] = [Items("tuple", list(row)) for row in zip(*columns, strict=False)]
            return Items("list", rows) if len(columns) == len(arguments.positional) else None
    return None


def _collected(name: str, members: list[Value]) -> Value | None:
    if name == "Counter":
        counts = Counter(each for each in members if isinstance(each, Key))
        entries: dict[Key, Value] = {key: Int(count) for key, count in counts.items()}
        return Table(entries, External("int")) if counts.total() == len(members) else None
    if name == "enumerate":
        return Items("list", [Items("tuple", [Int(position), each]) for position, each in enumerate(members)])
    return Items("tuple" if name == "tuple" else "list", members[::-1] if name == "reversed" else members)


def _mapped(machine: Machine, function: Value, members: list[Value] | None) -> list[Value] | None:
    if members is None or len(members) > _MAX_CALLS:
        return None
    return [machine.call(function, Arguments.of(each)) for each in members]


def _by_key(machine: Machine, name: str, items: Value, keywords: dict[str, Value]) -> Value | None:
    members = operators.members_of(items)
    keys = _mapped(machine, keywords["key"], members)
    if members is None or keys is None:
        return None
    try:
        ranks = dict(zip(map(id, members), map(to_python, keys), strict=True))
        options = {"reverse": to_python(keywords["reverse"])} if "reverse" in keywords else {}
        chosen = _CHOOSERS[name](members, key=lambda member: ranks[id(member)], **options)
    except (TypeError, ValueError):
        return None
    if isinstance(chosen, list):
        return Items("list", chosen)
    return chosen if isinstance(chosen, Value) else None


def items_method(machine: Machine, items: Items, name: str, args: list[Value]) -> Value | None:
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
        case "popleft", []:
            return items_method(machine, items, "pop", [Int(0)])
    return None


def table_method(machine: Machine, table: Table, name: str, args: list[Value]) -> Value | None:
    entries = table.entries
    if entries is None:
        return None
    match name, args:
        case "copy", []:
            return Table(dict(entries), table.factory)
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
