"""Which library calls are not steps, because they alter nothing that a check could see and keep no argument."""

from auditor.symbolic.queries import last_name, library_call, root
from auditor.symbolic.terms import CallTerm, External, FStringTerm, Term
from auditor.syntax.tree import Bytes, Str

_PURE = frozenset(
    "abs all any bool bytes callable chr dict dir enumerate filter float format frozenset getattr hasattr hash id int "
    "isinstance issubclass len list map max min object ord print range repr reversed round set sorted str sum tuple "
    "type vars zip collections.namedtuple".split()
)
_PURE_LIBRARIES = (
    *("copy.", "dataclasses.", "decimal.", "functools.", "hypothesis.", "itertools.", "json.loads", "json.dumps"),
    *("logging.getLogger", "logging.debug", "logging.info", "math.", "operator.", "os.path.", "platform.", "pprint."),
    *("pytest.", "re.", "sys.stderr.", "sys.stdout.", "textwrap.", "time.", "typing.", "unittest.skip"),
    *("contextlib.closing", "contextlib.suppress", "anyio.fail_after", "asyncio.timeout"),
)
_SETTERS = ("getcontext", "setcontext", "localcontext", "tzset", "sleep")  # These change global state.
_MAKE_PURE_OBJECTS = ("logging.getLogger", "hypothesis.", "re.")


def is_pure(function: Term) -> bool:
    if type(function) is External:
        name = function.name
        return name in _PURE or (name.startswith(_PURE_LIBRARIES) and not name.endswith(_SETTERS))
    if library_call(function) == "collections.namedtuple":
        return True
    origin = _origin(function)
    if isinstance(origin, External):
        return origin.name.startswith(_MAKE_PURE_OBJECTS) and last_name(function) != "setLevel"
    return isinstance(origin, (Str, FStringTerm, Bytes))


def _origin(function: Term) -> Term:
    """`a` for the method `a.b().c`. The result of a call that is itself called has no origin but itself."""
    start = root(function)
    while isinstance(start, CallTerm) and start is not function:
        start = root(start.function)
    return start
