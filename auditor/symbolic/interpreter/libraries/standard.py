"""The builtins, contextlib, functools, and the rest of the standard library."""

from auditor.models.resources import ENTERING
from auditor.symbolic.interpreter import checking, names, patching
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.conditions import compare, is_named_object
from auditor.symbolic.interpreter.containers import TYPE_NAMES
from auditor.symbolic.interpreter.discarding import discard
from auditor.symbolic.interpreter.model import Library, LibraryCall, returns_argument
from auditor.symbolic.interpreter.model_parts import skip
from auditor.symbolic.interpreter.values import Closure, Pending, Value
from auditor.symbolic.interpreter.with_blocks import closed_by, swallowed_by
from auditor.symbolic.queries import items, last_name
from auditor.symbolic.terms import CLASSES, External, Ref, Term
from auditor.syntax.tree import NONE, TRUE, Constant, Node, Singleton, Str

_IDENTITIES = ("staticmethod", "classmethod", "property", "functools.cached_property", "abc.abstractmethod")
_CONCRETE = frozenset("str bytes int float bool list tuple set dict type re.Pattern Exception".split())


def _get_attribute(call: LibraryCall) -> Value | None:
    match call.args:
        case [owner, given] if isinstance(name := call.interpreter.to_term(given), Str):
            return names.attribute(call.interpreter, owner, name.value)
    return None


def _is_instance(call: LibraryCall) -> Value | None:
    """A row that is plainly a literal or a class decides a branch on its type."""
    if not call.interpreter.mode.is_branching or len(call.args) != 2:
        return None
    value, kinds = call.arg_terms()
    own_type = _type_name(call.interpreter, value)
    options = items(kinds) or (kinds,)
    if own_type is None or own_type == "bool" or not all(map(_is_concrete, options)):
        return None
    return Singleton(External(own_type) in options)


def _type_name(interpreter: BaseInterpreter, value: Term) -> str | None:
    if isinstance(value, Constant):
        return type(value.value).__name__
    if isinstance(value, CLASSES) or (is_named_object(interpreter, value) and last_name(value)[:1].isupper()):
        return "type"
    return TYPE_NAMES.get(type(value))


def _is_concrete(cls: Term) -> bool:
    """Whether a literal of another type is surely no instance of it."""
    return isinstance(cls, Ref) or (isinstance(cls, External) and cls.name in _CONCRETE)


def _zip(call: LibraryCall) -> None:
    """A strict `zip` checks that its arguments are equally long."""
    if call.keywords.get("strict") != TRUE:
        return
    interpreter = call.interpreter
    lengths = [interpreter.call(External("len"), [each], {}) for each in call.args if not isinstance(each, Pending)]
    for other in lengths[1:]:
        checking.check(call.trace, compare(interpreter, "==", lengths[0], other))


def _enter_context(call: LibraryCall) -> Value | None:
    """A manager on an `ExitStack` surrounds all that follows."""
    manager = call.first
    if not isinstance(manager, Node):
        return None
    for guard in swallowed_by(manager):
        call.trace.hold(guard)
    discard(call.trace, manager)
    return closed_by(manager) or manager


def _context_manager(call: LibraryCall) -> Value | None:
    if wrapper := _wrapper(call.first):
        wrapper.is_context_manager = True
    return wrapper


def _cache(call: LibraryCall) -> Value | None:
    if wrapper := _wrapper(call.first):
        wrapper.is_memoised = True
    return wrapper


def _wrapper(function: Value | None) -> Closure | None:
    return Closure(function.node, function.frame, function.receiver) if isinstance(function, Closure) else None


LIBRARY = Library(
    functions={
        **dict.fromkeys(("sys.exit", "os._exit", "exit", "quit"), skip),
        **dict.fromkeys(_IDENTITIES, returns_argument(0)),
        "getattr": _get_attribute,
        "setattr": patching.patch,
        "delattr": patching.patch,
        "isinstance": _is_instance,
        "zip": _zip,
        "contextlib.contextmanager": _context_manager,
        "contextlib.asynccontextmanager": _context_manager,
        "contextlib.nullcontext": returns_argument(0, default=NONE),
        "functools.cache": _cache,
        "functools.lru_cache": _cache,
        "typing.cast": returns_argument(1),
    },
    methods=dict.fromkeys(ENTERING, _enter_context),
    decorator_factories={"functools.lru_cache": _cache, "functools.wraps": returns_argument(0)},
)
