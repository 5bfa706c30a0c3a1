"""What a name can hold while a test is being followed, besides a term."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from auditor.project.symbol import Symbol
from auditor.symbolic.terms import CallTerm, External, PluginFixture, Term, Variable
from auditor.symbolic.trace import Site
from auditor.syntax.nodes import ClassDef, FunctionDef
from auditor.syntax.tree import NONE

Flow = Literal["next", "return", "break", "continue", "raise"]  # how a statement or block ended

SELF = Variable("self")  # the instance of a test class
NO_DEFAULT = Variable("field")  # the value of a class's field that is only annotated
DELETED = External("<deleted>")

_NOWHERE = Site()
_ITERATORS = frozenset({"zip", "enumerate", "reversed", "filter", "map"})


class Cell:
    """A list, dict or set that the test wrote out, and may go on to alter."""

    __slots__ = ("depth", "is_iterator", "is_shared", "term")

    def __init__(self, term: Term, depth: int) -> None:
        self.term = term  # what it holds now
        self.depth = depth  # how many guards were in force when it was made
        self.is_iterator = False  # it stands for the items of `zip` or the like
        self.is_shared = False  # other code has it, so what it holds now is unknown


class Closure:
    """A function or class of the test code."""

    __slots__ = ("frame", "is_context_manager", "is_memoised", "node", "receiver", "summary")

    def __init__(self, node: FunctionDef | ClassDef, frame: Frame, receiver: Value | None = None) -> None:
        self.node = node
        self.frame = frame  # where it was defined
        self.receiver = receiver  # of a bound method
        self.is_context_manager = False
        self.is_memoised = False
        self.summary: Term | None = None


class Instance:
    """An object whose attributes are known: the `self` of a test class, or pytest's `request`."""

    __slots__ = ("attributes", "mro", "term")

    def __init__(self, mro: list[Symbol], attributes: dict[str, Value], term: Variable | PluginFixture) -> None:
        self.mro = mro
        self.attributes = attributes
        self.term = term


class Pending:
    """A coroutine or generator. None of it has run, and none will unless something consumes it."""

    __slots__ = ("_result", "kind", "start")

    def __init__(self, kind: Literal["coroutine", "generator", "manager"], start: Callable[[OnYield], Value]) -> None:
        self.kind = kind
        self.start = start
        self._result: Value | None = None

    def finish(self) -> Value:
        """Run it to its end, unless that has been done."""
        if self._result is None:
            self._result = NONE  # in case it consumes itself
            self._result = self.start(None)
        return self._result


Value = Term | Cell | Closure | Instance | Pending
Keywords = dict[str, Value]  # an unknown `**mapping` is under a key that starts with "*"
OnYield = Callable[[Value], None] | None


class GuardedValue(NamedTuple):
    """A value that a function returns or yields, if the condition holds."""

    condition: Term
    value: Value


class OpenLoop(NamedTuple):
    start: int  # how many blocks were open at the start of its body
    whole: object  # the scope that `break` leaves
    turn: object  # the scope that `continue` leaves


class Frame:
    """The names of one call, or of one module or class body."""

    __slots__ = ("entry", "loops", "names", "on_yield", "outer", "owner", "parent", "returns", "site", "used_iterators")

    def __init__(self, owner: Symbol, parent: Frame | None = None, entry: int = 0, site: Site = _NOWHERE) -> None:
        self.owner = owner  # the module or class whose names are in view
        self.parent = parent
        self.entry = entry  # how many blocks were open when it began
        self.site = site  # of the call
        self.names: dict[str, Value] = {}
        self.used_iterators: dict[str, Value] = {}
        self.outer: set[str] = set()  # the names declared global or nonlocal
        self.returns: list[GuardedValue] = []
        self.loops: list[OpenLoop] = []
        self.on_yield: OnYield = None

    def holder(self, name: str) -> Frame | None:
        """This frame or the nearest enclosing one that binds a name."""
        frame: Frame | None = self
        while frame is not None and name not in frame.names:
            frame = frame.parent
        return frame


def finished(value: Value) -> Value:
    """What a coroutine or generator gives. Any other value stays as it is."""
    return value.finish() if isinstance(value, Pending) else value


def is_shared(value: Value) -> bool:
    return type(value) is Cell and value.is_shared


def is_iterator(value: Value) -> bool:
    if type(value) is CallTerm:
        return makes_iterator(value.function)
    if type(value) is Cell:
        return value.is_iterator
    return type(value) is Pending and value.kind == "generator"


def makes_iterator(function: Term) -> bool:
    return type(function) is External and (function.name in _ITERATORS or function.name.startswith("itertools."))
