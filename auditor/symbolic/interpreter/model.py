"""How a module in `libraries/` tells the interpreter what a library's functions do.

The module defines `LIBRARY = Library(...)`, and is found by being there. `model_parts` has the usual kinds of
assertion, and any function of a `LibraryCall` will do for others. For example:

    from auditor.symbolic.interpreter.model import Library
    from auditor.symbolic.interpreter.model_parts import comparing

    LIBRARY = Library(assertions={"pytest_check.equal": comparing("==")})
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.values import Keywords, Value
from auditor.symbolic.terms import AttributeTerm, Term
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import NONE


class LibraryCall(NamedTuple):
    """A call of something that is neither test code nor production code."""

    interpreter: BaseInterpreter
    function: Term
    name: str  # the function's last name
    args: list[Value]
    keywords: Keywords

    @property
    def trace(self) -> Tracer:
        return self.interpreter.trace

    @property
    def receiver(self) -> Term | None:
        """The object whose method is called."""
        return self.function.value if isinstance(self.function, AttributeTerm) else None

    @property
    def first(self) -> Value | None:
        """The first positional argument."""
        return self.args[0] if self.args else None

    def arg_terms(self) -> list[Term]:
        return self.interpreter.to_terms(self.args)

    def keyword_terms(self) -> dict[str, Term]:
        return self.interpreter.to_keyword_terms(self.keywords)


# Either gives None for a call that it doesn't understand, which is then treated like any unknown call.
Handler = Callable[[LibraryCall], Value | None]  # does what the call does to the trace, and gives its result
Assertion = Callable[[LibraryCall], Term | None]  # gives the claim that the call asserts


class Library(NamedTuple):
    # By dotted name, or by last name alone for a function or method of anything.
    assertions: Mapping[str, Assertion] = {}
    # By dotted name, such as "pytest.raises".
    functions: Mapping[str, Handler] = {}
    # By name. Nothing is known of the receiver's class, so the handler should look at `call.receiver`.
    methods: Mapping[str, Handler] = {}
    # For `factory(...)(function)`, by the factory's dotted name.
    decorator_factories: Mapping[str, Handler] = {}


def does_nothing(call: LibraryCall) -> Value:
    return NONE


def returns_argument(position: int, default: Term | None = None) -> Handler:
    def handler(call: LibraryCall) -> Value | None:
        return call.args[position] if position < len(call.args) else default

    return handler
