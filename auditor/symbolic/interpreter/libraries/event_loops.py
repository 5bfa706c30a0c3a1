"""asyncio, AnyIO and Trio: running coroutines, and time limits."""

from auditor.symbolic.interpreter.model import Library, LibraryCall
from auditor.symbolic.interpreter.values import Closure, Pending, Value
from auditor.symbolic.terms import AwaitTerm
from auditor.syntax.tree import FALSE, NONE


def _run(call: LibraryCall) -> Value | None:
    """It is given a coroutine, or a function and its arguments."""
    if not call.args:
        return None
    started, *args = call.args
    if isinstance(started, Closure):
        started = call.interpreter.call(started, args, {})
    if isinstance(started, Pending):
        return started.finish()
    return call.trace.step(AwaitTerm(call.interpreter.to_term(started)))


def _gather(call: LibraryCall) -> None:
    """It passes on the failure of any coroutine that it is given."""
    if call.keywords.get("return_exceptions", FALSE) == FALSE:
        for value in call.args:
            if isinstance(value, Pending):
                value.finish()


def _wait_for(call: LibraryCall) -> Value | None:
    _gather(call)
    _time_limit(call._replace(args=call.args[1:]))
    return call.first


def _time_limit(call: LibraryCall) -> None:
    seconds = call.first or next(iter(call.keywords.values()), NONE)
    call.trace.check_time_limit(call.interpreter.to_term(seconds))


LIBRARY = Library(
    functions={
        **dict.fromkeys(("asyncio.run", "anyio.run", "trio.run"), _run),
        **dict.fromkeys(("asyncio.timeout", "anyio.fail_after", "trio.fail_after"), _time_limit),
        "asyncio.gather": _gather,
        "asyncio.wait_for": _wait_for,
    },
    methods={"run_until_complete": _run},
)
