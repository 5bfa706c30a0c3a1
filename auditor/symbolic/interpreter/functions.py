"""Follows a call into one of the test code's own functions."""

from collections.abc import Callable

from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.budget import size_limiter
from auditor.symbolic.interpreter.frames import bind_arguments, follow, new_frame
from auditor.symbolic.interpreter.summaries import summarise
from auditor.symbolic.interpreter.values import Closure, Keywords, OnYield, Pending, Value
from auditor.symbolic.terms import Changed, ListTerm, StarredTerm, Term, call
from auditor.syntax.nodes import FunctionDef

MAX_CALL_DEPTH = 24


def invoke(
    interpreter: BaseInterpreter, closure: Closure, function: FunctionDef, args: list[Value], keywords: Keywords
) -> Value:
    active = interpreter.mode.active
    if len(active) > MAX_CALL_DEPTH or any(function is each for each in active):  # Recursion stays a step.
        named = interpreter.to_keyword_terms(keywords)
        return interpreter.trace.step(call(summarise(interpreter, closure), *interpreter.to_terms(args), **named))
    site = interpreter.trace.site

    def start(on_yield: OnYield = None) -> Value:
        frame = new_frame(interpreter, closure, site)
        frame.on_yield = on_yield
        bind_arguments(interpreter, closure, function, args, keywords, frame)
        return follow(interpreter, function, frame)

    if interpreter.definitions.is_generator(function):
        return Pending("manager", start) if closure.is_context_manager else _generator(interpreter, start)
    if function.is_async:
        return Pending("coroutine", start)
    if closure.is_memoised:  # The same arguments give the very same object.
        key = (closure, *interpreter.to_terms([*args, *keywords.values()]))
        return interpreter.heap.memoise(key, start)
    return start()


def _generator(interpreter: BaseInterpreter, start: Callable[[OnYield], Value]) -> Pending:
    """Unless its consumer takes the items one by one, it gives a list of them."""

    def run(on_yield: OnYield) -> Value:
        if on_yield is not None:
            return start(on_yield)
        return _yielded_list(interpreter, start)

    return Pending("generator", run)


def _yielded_list(interpreter: BaseInterpreter, start: Callable[[OnYield], Value]) -> Value:
    depth = interpreter.trace.stack.depth
    limit_size = size_limiter()
    found: list[Term] = []

    def keep(value: Value) -> None:
        term = interpreter.to_term(value)
        limit_size(term)
        stack = interpreter.trace.stack
        if stack.depth == depth:
            found.append(term)
        else:  # It may be yielded any number of times.
            found.append(StarredTerm(Changed(term, stack.condition())))

    start(keep)
    return interpreter.from_term(ListTerm(tuple(found)))
