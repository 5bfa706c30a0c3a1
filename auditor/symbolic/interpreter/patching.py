"""One step for replacing something, whether by mock, monkeypatch or `setattr`."""

from auditor.symbolic.interpreter import names
from auditor.symbolic.interpreter.assignment import is_global
from auditor.symbolic.interpreter.model import LibraryCall
from auditor.symbolic.interpreter.values import DELETED, Value
from auditor.symbolic.queries import last_name, root
from auditor.symbolic.terms import AttributeTerm, CallTerm, Patched, Stored, SubscriptTerm, Term, Variable
from auditor.symbolic.terms import call as call_term
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import Str

_SPECS = frozenset({"spec", "spec_set", "autospec"})
SET_SPEC = AttributeTerm(Variable("mock"), "spec")


def set_spec_aside(trace: Tracer, options: dict[str, Term]) -> None:
    """Move a mock's spec out of its options, into a step of its own.

    A spec only makes a mock stricter. As a step that no check rests on, one may be added freely, but not removed.
    """
    for name in sorted(_SPECS.intersection(options)):
        trace.step(call_term(SET_SPEC, options.pop(name)), for_effect=True)


def patch_by_fixture(call: LibraryCall) -> Value | None:
    """`patch`, for a method of `monkeypatch` or `mocker`."""
    start = root(call.function)
    owner = last_name(start.function if isinstance(start, CallTerm) else start)
    if owner in ("monkeypatch", "MonkeyPatch", "context") or owner.endswith("mocker"):
        return patch(call)
    return None


def patch(call: LibraryCall) -> Value | None:
    """For `patch("a.b", new)` and `setattr(a, "b", new)`."""
    interpreter = call.interpreter
    terms = call.arg_terms()
    options = {name: interpreter.to_term(value) for name, value in call.keywords.items() if name != "raising"}
    set_spec_aside(call.trace, options)
    match terms:
        case [Str(value=dotted), *rest]:
            target = imported_by_caller(call, dotted)
        case [_, Str(value=attribute), *rest] if call.first:
            call.trace.note_replaced(attribute)
            target = names.attribute(interpreter, call.first, attribute)
        case _:
            return None
    new = rest[0] if rest else options.pop("new", DELETED if call.name == "delattr" else None)
    place = interpreter.to_term(target)
    if new and not options and not is_global(place):
        return call.trace.step(Stored(place, new), for_effect=True)
    return call.trace.step(Patched(place, new or call_term("unittest.mock.MagicMock", **options)), for_effect=True)


def patch_item(trace: Tracer, mapping: Term, key: Term, value: Term) -> Term | None:
    """None unless the mapping is global."""
    if not is_global(mapping):
        return None
    return trace.step(Patched(SubscriptTerm(mapping, key), value), for_effect=True)


def imported_by_caller(call: LibraryCall, dotted: str) -> Value:
    return names.imported(call.interpreter, call.interpreter.caller.owner.path, dotted)
