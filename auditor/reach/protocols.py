"""Methods that Python or a library calls without the code naming them, and what makes it do so."""

from collections.abc import Set

from auditor.models.classes import PLAIN_BASES
from auditor.models.resources import ENTERING
from auditor.reach.vertices import COMPUTED, LOADS_PLUGINS, SHOWS, SPAWNS, word
from auditor.syntax.uses import DERIVES, operator_name

_ORDERS = ("<", "<=", ">", ">=", "sorted", "sort", "min", "max", "heappush", "insort", "assertLess", "assertGreater")
_EQUATES = ("==", "!=", "in", "not in", "index", "count", "remove", "set", "assertEqual", "assertNotEqual", "assertIn")
PRINTS = ("str", "print", "format", "%", "echo", "raises", "assertRaisesRegex", "pformat", "pprint")
_ITERATES = (
    *("for", "in", "not in", "iter", "next", "anext", "list", "tuple", "set", "dict", "sorted", "sum", "min", "max"),
    *("any", "all", "zip", "map", "filter", "enumerate", "reversed", "join", "extend", "update", "islice", "chain"),
)
_ENTERS = ("with", *ENTERING, "ExitStack", "AsyncExitStack")
ARITHMETIC = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
    "pow": "**",
}

# A special method that is not listed may run whenever its class is in use.
TRIGGERS: dict[str, tuple[str, ...]] = {
    **{
        f"__{side}{name}__": (operator_name(sign), name) for name, sign in ARITHMETIC.items() for side in ("", "r", "i")
    },
    **dict.fromkeys(("__add__", "__radd__"), ("+", "add", "sum")),
    **dict.fromkeys(("__lt__", "__le__", "__gt__", "__ge__"), _ORDERS),
    **dict.fromkeys(("__eq__", "__ne__"), _EQUATES),
    **dict.fromkeys(("__iter__", "__next__", "__aiter__", "__anext__"), _ITERATES),
    **dict.fromkeys(("__enter__", "__exit__", "__aenter__", "__aexit__"), _ENTERS),
    **dict.fromkeys(("__setitem__", "__delitem__"), ("[]=", "setitem", "delitem")),
    **dict.fromkeys(("__str__", "__format__"), PRINTS),
    **dict.fromkeys(("__copy__", "__deepcopy__"), ("copy", "deepcopy")),
    **dict.fromkeys(("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"), ("copy", "deepcopy", "dumps")),
    **{f"__{name}__": (name,) for name in ("abs", "int", "float", "round", "bytes", "reversed", "dir", "divmod")},
    "__repr__": ("repr", SHOWS),
    "__len__": ("len", "bool", "if", "not", "list", "assertTrue", "assertFalse"),
    "__contains__": ("in", "not in", "assertIn", "assertNotIn"),
    "__getitem__": ("[]", "dict", "format_map", "itemgetter"),
    "__init_subclass__": (DERIVES,),
    "__neg__": ("-",),
    "__invert__": ("~",),
}
_OPERATIONS = frozenset(trigger for triggers in TRIGGERS.values() for trigger in triggers)
INTROSPECTS = ("dir", "vars", "getmembers", "__dict__")

# The vertex for using a name from outside the repository, where that can call back into it.
SIGNALS: dict[str, str] = {
    **{name: name for name in (*_OPERATIONS, *INTROSPECTS)},
    **dict.fromkeys(("subprocess", "pexpect", "runpy", "system", "executable", "create_subprocess_exec"), SPAWNS),
    **dict.fromkeys(("entry_points", "iter_entry_points", "load_setuptools_entrypoints"), LOADS_PLUGINS),
    **dict.fromkeys(("attrgetter", "methodcaller"), COMPUTED),
}

_FINDERS = frozenset(
    "__import__ django eval exec getmembers globals importlib locals modules pickle pkgutil pluggy setattr vars".split()
)

FILE_METHODS = frozenset(
    {"read", "read1", "readline", "readinto", "readable", "write", "writelines", "writable", "flush", "close"}
    | {"closed", "seek", "seekable", "tell", "fileno", "isatty", "encoding"}
)

_QUIET_BASES = (
    *(*PLAIN_BASES, "contextlib.", "unittest."),
    *("pydantic.BaseModel", "pydantic.RootModel", "pydantic_settings.BaseSettings", "msgspec.Struct"),
)
_HOOK_PREFIXES = ("model_", "_missing_", "_generate_next_value_")
_MAX_COMMAND_WORDS = 8

# These leave no trace in a test's normal form, so any test is taken to use them.
UNTRACED_TRIGGERS = frozenset({"with", "for", "==", "[]=", "format", SHOWS, DERIVES})


def triggers_of_external(dotted: str) -> list[str]:
    """What using a name from outside the repository may set off inside it."""
    triggers = [SIGNALS[part] for part in dotted.split(".") if part in SIGNALS]
    if dotted == "builtins.getattr":
        triggers.append(COMPUTED)
    return triggers


def finds_code(dotted: str) -> bool:
    """Whether something from outside the repository can get at code inside it without being handed that code."""
    parts = dotted.split(".")
    return any(part in _FINDERS or SIGNALS.get(part) in (SPAWNS, LOADS_PLUGINS, COMPUTED) for part in parts)


def triggers_of_string(text: str) -> list[str]:
    """A string's first few words may each name a subcommand or a module."""
    return [word(each) for each in text.split()[:_MAX_COMMAND_WORDS]]


def base_may_call(base: str, method: str) -> bool:
    """Whether a base class from outside the repository may call a subclass's method of its own accord."""
    if base.startswith("collections.") and method.startswith("__"):
        return True
    return method.startswith(_HOOK_PREFIXES) or not base.startswith(_QUIET_BASES)


def is_file_like(members: Set[str]) -> bool:
    return len(FILE_METHODS.intersection(members) - {"close", "closed"}) > 1
