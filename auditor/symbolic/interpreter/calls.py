"""Calls that leave the test code: into production code, a library, or an unknown object."""

from typing import NamedTuple

from auditor.project.symbol import Symbol
from auditor.symbolic.condensing import condense, expand
from auditor.symbolic.interpreter import capture, checking, library, patching
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.model import LibraryCall
from auditor.symbolic.interpreter.purity import is_pure
from auditor.symbolic.interpreter.values import Cell, Keywords, Pending, Value, is_shared, makes_iterator
from auditor.symbolic.normalise import files, folding
from auditor.symbolic.queries import last_name, library_call
from auditor.symbolic.terms import AttributeTerm, CallTerm, CompareTerm, External, Ref, Term, call
from auditor.symbolic.trace import DEFERRED
from auditor.syntax.tree import FALSE, TRUE, Int, Str

# The next positional parameter, by a function's name and how many positional arguments it was given.
_NEXT_PARAMETER = {("invoke", 1): "args", ("run", 0): "args", ("get", 0): "url", ("post", 0): "url"}
# Defaults that linters ask to have spelled out: a function's name, a keyword and its value.
_DEFAULTS = (
    ("run", "check", FALSE),
    ("assert_has_calls", "any_order", FALSE),
    ("zip", "strict", FALSE),
    ("zip", "strict", TRUE),
    *((name, "encoding", Str("utf-8")) for name in ("open", "read_text", "write_text", "run")),
)
_SUBPROCESS_RUN = External("subprocess.run")


class _OutsideCall(NamedTuple):
    function: Term
    args: list[Term]
    keywords: dict[str, Term]


def call_out(interpreter: BaseInterpreter, function: Term, args: list[Value], keywords: Keywords) -> Value:
    if type(function) is CallTerm and library_call(function) == "functools.partial" and function.args:
        return _call_partial(interpreter, function, args, keywords)
    if result := library.interpret(LibraryCall(interpreter, function, last_name(function), args, keywords)):
        return result

    function, args, keywords = _respelled(interpreter, function, args, keywords)
    given = [*args, *keywords.values()]
    pure = is_pure(function)
    if not pure:
        _hand_over_generators(interpreter, given)
    outside = _OutsideCall(function, interpreter.to_terms(args), _without_defaults(interpreter, function, keywords))
    if not any(map(is_shared, given)) and (folded := _folded(interpreter, outside)):
        return folded
    if path_or_handle := _path_or_handle(interpreter, outside):
        return path_or_handle

    outside = _normalised(interpreter, outside)
    if pure:
        return _pure_term(interpreter, outside)
    for value in given:
        if type(value) is Cell:
            value.is_shared = True
    return _take_step(interpreter, outside)


def _call_partial(interpreter: BaseInterpreter, partial: CallTerm, args: list[Value], keywords: Keywords) -> Value:
    target, *bound_args = map(interpreter.from_term, partial.args)
    bound_keywords = {each.name: interpreter.from_term(each.value) for each in partial.keywords if each.name}
    return interpreter.call(target, [*bound_args, *args], bound_keywords | keywords)


def _respelled(
    interpreter: BaseInterpreter, function: Term, args: list[Value], keywords: Keywords
) -> tuple[Term, list[Value], Keywords]:
    """One spelling for the library calls that tests write in two."""
    if type(function) is External and function.name in files.AS_METHODS and len(args) == 1:
        (path,) = interpreter.to_terms(args)
        return AttributeTerm(files.as_path(path), files.AS_METHODS[function.name]), [], keywords
    moved = _NEXT_PARAMETER.get((last_name(function), len(args)))
    if moved and moved in keywords and not _production_callee(interpreter, function):
        return function, [*args, keywords[moved]], {name: value for name, value in keywords.items() if name != moved}
    return function, args, keywords


def _hand_over_generators(interpreter: BaseInterpreter, given: list[Value]) -> None:
    """Other code decides how far a generator or coroutine runs, and what becomes of its exceptions."""
    for value in given:
        if type(value) is Pending:
            with interpreter.trace.under(DEFERRED):
                interpreter.to_term(value)


def _without_defaults(interpreter: BaseInterpreter, function: Term, keywords: Keywords) -> dict[str, Term]:
    if not keywords:
        return {}
    callee = last_name(function)
    named = interpreter.to_keyword_terms(keywords)
    return {name: value for name, value in named.items() if (callee, name, value) not in _DEFAULTS}


def _folded(interpreter: BaseInterpreter, outside: _OutsideCall) -> Value | None:
    """The result of a builtin whose arguments are known well enough."""
    term = folding.pure_call(outside.function, outside.args, outside.keywords)
    if term is None:
        return None
    interpreter.budget.charge_for(term)
    value = interpreter.from_term(term)
    if isinstance(value, Cell):
        value.is_iterator = makes_iterator(outside.function)
    return value


def _path_or_handle(interpreter: BaseInterpreter, outside: _OutsideCall) -> Term | None:
    if not outside.keywords and (path := files.path_term(outside.function, outside.args)):
        return path
    return files.opened(interpreter.trace, outside.function, outside.args, outside.keywords)


def _normalised(interpreter: BaseInterpreter, outside: _OutsideCall) -> _OutsideCall:
    function, keywords = files.as_method_of_path(interpreter.trace, outside.function, outside.keywords)
    if type(function) is External and function.name.startswith("unittest.mock."):
        patching.set_spec_aside(interpreter.trace, keywords)
    if (outside.args or keywords) and not interpreter.shallow and (callee := _production_callee(interpreter, function)):
        interpreter.naming.arguments(callee, type(function) is AttributeTerm, outside.args, keywords)
    return _OutsideCall(function, outside.args, keywords)


def _pure_term(interpreter: BaseInterpreter, outside: _OutsideCall) -> Term:
    term = call(outside.function, *outside.args, **outside.keywords)
    if type(outside.function) is External:
        interpreter.trace.note_library_call(term)
    capture.note_output(interpreter, outside.function, outside.args)
    return term


def _take_step(interpreter: BaseInterpreter, outside: _OutsideCall) -> Term:
    trace = interpreter.trace
    function, args, keywords = outside
    must_succeed = function == _SUBPROCESS_RUN and keywords.get("check") == TRUE
    if must_succeed:
        del keywords["check"]
    term = call(condense(function), *map(condense, args), **{name: condense(each) for name, each in keywords.items()})
    if type(function) is External:
        trace.note_library_call(term)
    trace.step(term)
    if must_succeed:
        checking.check(trace, CompareTerm("==", AttributeTerm(term, "returncode"), Int(0)))
    return term


def _production_callee(interpreter: BaseInterpreter, function: Term) -> Symbol | None:
    """The function or class that a term names, or the method of an object whose class is plain."""
    if type(function) is Ref:
        return Symbol(function.path, function.qualname)
    if type(function) is AttributeTerm:
        owner = expand(function.value)
        if type(owner) is CallTerm and type(owner.function) is Ref:
            cls = Symbol(owner.function.path, owner.function.qualname)
            return interpreter.naming.method(cls, function.name)
    return None
