"""Finds the models in `libraries/`, and applies them to a call."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from auditor.symbolic.interpreter import checking, libraries
from auditor.symbolic.interpreter.marks import apply_mark, mark_name
from auditor.symbolic.interpreter.model import Library, LibraryCall
from auditor.symbolic.interpreter.values import Closure, Value
from auditor.symbolic.queries import library_call, root
from auditor.symbolic.terms import AttributeTerm, CallTerm, External, PluginFixture, Ref, Term
from auditor.syntax.tree import NONE

_Result = TypeVar("_Result")
_Model = Callable[[LibraryCall], _Result | None]


def load_libraries() -> Library:
    """Every module's model, as one."""
    names = [module.name for module in pkgutil.iter_modules(libraries.__path__, prefix=f"{libraries.__name__}.")]
    found: list[Library] = [importlib.import_module(name).LIBRARY for name in sorted(names)]
    return Library(
        assertions=_merged(each.assertions for each in found),
        functions=_merged(each.functions for each in found),
        methods=_merged(each.methods for each in found),
        decorator_factories=_merged(each.decorator_factories for each in found),
    )


def _merged(tables: Iterable[Mapping[str, _Model[_Result]]]) -> dict[str, _Model[_Result]]:
    """Where two libraries use one name, the first that understands a call answers."""
    merged: dict[str, _Model[_Result]] = {}
    for table in tables:
        for name, model in table.items():
            merged[name] = _one_or_other(merged[name], model) if name in merged else model
    return merged


def _one_or_other(first: _Model[_Result], second: _Model[_Result]) -> _Model[_Result]:
    return lambda call: first(call) or second(call)


KNOWN = load_libraries()


def interpret(call: LibraryCall) -> Value | None:
    """The result of a call whose meaning is known, or None."""
    function = call.function
    if type(function) is Ref:
        return None
    if claim := _asserted(call):
        checking.check(call.trace, claim)
        return NONE
    if call.interpreter.mode.is_decorating and _marks_test(call):
        return call.first
    if type(function) is External:
        handler = KNOWN.functions.get(function.name)
    elif type(function) is CallTerm:
        handler = KNOWN.decorator_factories.get(library_call(function))
    else:
        handler = KNOWN.methods.get(call.name)
    return handler(call) if handler else None


def is_unknown(function: Term) -> bool:
    """Whether it is production code, or an ordinary method of something that a call or a fixture gave."""
    if type(function) is not AttributeTerm:
        return type(function) is Ref
    name = function.name
    if name.startswith("assert") or name in KNOWN.methods or name in KNOWN.assertions:
        return False
    return isinstance(root(function), (Ref, CallTerm, PluginFixture))


def _asserted(call: LibraryCall) -> Term | None:
    if call.name.startswith("assert_") and call.receiver:
        # Such a method, known or not, uses up a generator at once. It doesn't keep it for later as other code may.
        call.arg_terms()
        call.keyword_terms()
    assertion = KNOWN.assertions.get(call.function.name) if type(call.function) is External else None
    assertion = assertion or KNOWN.assertions.get(call.name)
    return assertion(call) if assertion else None


def _marks_test(call: LibraryCall) -> bool:
    """Apply a mark that a decorator of the test code puts on the test. False if the call does no such thing."""
    if len(call.args) != 1 or not isinstance(call.first, Closure):
        return False
    if mark_name(call.function) in ("pytest.mark.parametrize", "pytest.mark.usefixtures"):
        call.trace.step(call.function, for_effect=True)  # It is too late to run its rows or fixtures.
    return apply_mark(call.interpreter, call.function, call.interpreter.caller)
