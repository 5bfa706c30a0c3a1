"""Which library calls are not steps, because they alter nothing that a check could see and keep no argument."""

from auditor.models.purity import IMPURE_SUFFIXES, MAKE_PURE_OBJECTS, PURE_FUNCTIONS, PURE_PREFIXES
from auditor.symbolic.queries import last_name, library_call, root
from auditor.symbolic.terms import CallTerm, External, FStringTerm, Term
from auditor.syntax.tree import Bytes, Str


def is_pure(function: Term) -> bool:
    if type(function) is External:
        name = function.name
        return name in PURE_FUNCTIONS or (name.startswith(PURE_PREFIXES) and not name.endswith(IMPURE_SUFFIXES))
    if library_call(function) == "collections.namedtuple":
        return True
    origin = _origin(function)
    if isinstance(origin, External):
        return origin.name.startswith(MAKE_PURE_OBJECTS) and last_name(function) != "setLevel"
    return isinstance(origin, (Str, FStringTerm, Bytes))


def _origin(function: Term) -> Term:
    """`a` for the method `a.b().c`. The result of a call that is itself called has no origin but itself."""
    start = root(function)
    while isinstance(start, CallTerm) and start is not function:
        start = root(start.function)
    return start
