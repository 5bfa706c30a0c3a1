"""Calls of builtins and of other libraries."""

from auditor.inference import names, operators
from auditor.inference.classes import is_instance
from auditor.inference.imitations import argparse_parsers, click_commands, containers, files, pure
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
    Table,
    Value,
    forget,
    is_plain,
    symbol_of,
)
from auditor.symbolic.normalise import folding
from auditor.symbolic.normalise.folding.values import evaluate
from auditor.symbolic.terms import AttributeTerm, External, Ref
from auditor.syntax.tree import Constant, Int, Str

# These look at a function or class without calling it.
ONLY_LOOK = frozenset(
    "callable hasattr isinstance issubclass id repr str type dir signature getdoc getsource getfullargspec "
    "isfunction isclass ismethod iscoroutinefunction get_type_hints raises suppress".split()
)
# Given plain values, these modules give plain values, and so do the methods of what they give.
_PLAIN_MODULES = frozenset(
    "base64 csv datetime decimal fractions hashlib hmac httpx io json logging math os pathlib random re requests "
    "secrets shutil socket sqlite3 statistics string struct tempfile textwrap time unicodedata urllib uuid".split()
)
# These keep a function for later, without calling it.
_KEEP_CALLBACKS = frozenset(
    "atexit.register functools.partial signal.signal threading.Thread threading.Timer weakref.finalize".split()
)
_SCALAR_BUILTINS = frozenset("bool float format hash id int len open print repr str callable hasattr".split())
_MOCKS = frozenset({"Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec"})
_TEXT_METHODS = frozenset(
    "capitalize casefold find isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isspace "
    "isupper partition removeprefix removesuffix rfind rpartition rsplit".split()
)
_SHORT_TEXT = 100  # characters. Putting in a longer one could make a text huge.
_READING_METHODS = frozenset("copy count get index items keys values union intersection difference issubset".split())


def call_external(machine: Machine, name: str, arguments: Arguments) -> Value:
    module, _, _ = name.partition(".")
    _, _, last = name.rpartition(".")
    if last in _MOCKS or name == "types.SimpleNamespace":
        return Double(dict(arguments.keywords), is_mock=last in _MOCKS)
    if name.endswith("patch.multiple"):
        _patch_several(machine, arguments)
    if not arguments.are_partial and (result := _on_objects(machine, name, arguments) or _folded(name, arguments)):
        return result
    if known := pure.call(machine, name, arguments) or files.call(machine, name, arguments):
        return known
    if name == "argparse.ArgumentParser":
        return argparse_parsers.new_parser(machine, arguments)
    if name == "click.testing.CliRunner":
        return click_commands.new_runner(machine)
    if name in ("int", "float") and len(arguments.every) == 1 and isinstance(arguments.every[0], Str):
        raise machine.throw(Foreign("ValueError"))  # Folding would have given any result that there is.
    if name == "sys.exit":
        raise machine.throw(Foreign("SystemExit"))
    if name == "getattr":
        machine.record.is_complete = False
    if name in _SCALAR_BUILTINS or last in ONLY_LOOK - {"type"}:
        return machine.unknown(PLAIN)
    if last.endswith(("Error", "Exception", "Warning")):
        return Foreign(name)
    if (module in _PLAIN_MODULES or module == name) and all(map(is_plain, arguments.every)):
        return machine.unknown(PLAIN)
    calls_back = name not in _KEEP_CALLBACKS and not all(map(is_plain, arguments.every))
    result = machine.unfollowed(arguments) if calls_back or arguments.are_partial else machine.stored(arguments)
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
            return Callback(lambda given: next(iter(given.positional), UNKNOWN))
        case "bool", [value]:
            return operators.boolean(operators.truth(machine, value))
        case "str" | "repr", [Instance() as value]:
            return operators.special(machine, value, f"__{name}__")
        case "len", [value]:
            members = operators.members_of(value)
            return operators.special(machine, value, "__len__") if members is None else Int(len(members))
        case "dataclasses.replace", [Instance(is_open=False) as original]:
            return machine.call(Ref(*original.cls), Arguments([], original.fields | arguments.keywords))
    return containers.call(machine, name, arguments)


def call_method(machine: Machine, method: BuiltinMethod, arguments: Arguments) -> Value:
    owner, name = method.receiver, method.name
    result = None
    if isinstance(owner, Constant):
        return _of_constant(method, arguments) or machine.unknown(PLAIN)
    if not arguments.are_partial and not arguments.keywords:
        if isinstance(owner, Table):
            result = containers.table_method(machine, owner, name, arguments.positional)
        else:
            result = containers.items_method(machine, owner, name, arguments.positional)
    if result:
        return result
    if name in _READING_METHODS:
        part = operators.some_part_of(machine, owner)
        return part if all(map(is_plain, arguments.every)) else machine.unknown()
    machine.can_overwrite(owner)
    forget(owner)
    return machine.unfollowed(arguments) if name == "sort" else machine.stored(arguments)


def _of_constant(method: BuiltinMethod, arguments: Arguments) -> Value | None:
    owner, terms = as_term(method.receiver), as_terms(arguments.positional)
    if owner is None or terms is None or arguments.keywords or arguments.are_partial:
        return None
    is_short = all(isinstance(each, Str) and len(each.value) < _SHORT_TEXT for each in terms)
    if method.name in _TEXT_METHODS or (method.name == "replace" and is_short):
        return from_term(evaluate(lambda text, *rest: getattr(text, method.name)(*rest), owner, *terms))
    return from_term(folding.pure_call(AttributeTerm(owner, method.name), terms, {}))
