"""What a name can hold while a test is being followed, besides a term."""

from collections.abc import Callable
from typing import Literal

from auditor.project.symbol import Symbol
from auditor.symbolic.trace import Site
from auditor.syntax.nodes import Node

Flow = Literal["next", "return", "break", "continue", "raise"]
_NOWHERE = Site()
_ITERATORS = frozenset({"zip", "enumerate", "reversed", "filter", "map"})


class Cell:
    """A list, dict or set that the test wrote out, and may go on to alter."""

    __slots__ = ("born_under", "is_iterator", "shared", "term")

    def __init__(self, term: Node, born_under: int) -> None:
        self.term = term
        self.born_under = born_under  # how many guards were in force
        self.is_iterator = False  # it stands for the items of `zip` or the like
        self.shared = False  # other code has it, so what it holds now is unknown


class Closure:
    """A function or class of the test code."""

    __slots__ = ("frame", "is_context_manager", "is_memoised", "node", "receiver", "sealed")

    def __init__(self, node: Node, frame: "Frame", receiver: "Value | None" = None) -> None:
        self.node = node  # a "def" or "class"
        self.frame = frame
        self.receiver = receiver
        self.is_context_manager = False
        self.is_memoised = False
        self.sealed: Node | None = None


class Instance:
    """An object whose attributes are known: the `self` of a test class, or pytest's `request`."""

    __slots__ = ("attributes", "order", "term")

    def __init__(self, order: list[Symbol], attributes: "dict[str, Value]", term: Node) -> None:
        self.term = term
        self.order = order  # where methods are looked up
        self.attributes = attributes


class Pending:
    """A coroutine or generator. None of it has run, and none will unless something consumes it."""

    __slots__ = ("kind", "result", "start")

    def __init__(self, kind: Literal["coroutine", "generator", "manager"], start: "Callable[[OnYield], Value]") -> None:
        self.kind = kind
        self.start = start
        self.result: Value | None = None


Value = Node | Cell | Closure | Instance | Pending
Keywords = dict[str, Value]  # an unknown `**mapping` is under a key that starts with "*"
OnYield = Callable[[Value], None] | None


def is_iterator(value: Value) -> bool:
    if isinstance(value, tuple):
        return value[0] == "call" and makes_iterator(value[1])
    return value.is_iterator if isinstance(value, Cell) else isinstance(value, Pending) and value.kind == "generator"


def makes_iterator(function: Node) -> bool:
    return function[0] == "ext" and (function[1] in _ITERATORS or function[1].startswith("itertools."))


class Frame:
    """The names of one call, or of one module or class body."""

    __slots__ = ("drawn_from", "entry", "loops", "names", "on_yield", "outer", "owner", "parent", "returns", "site")

    def __init__(self, owner: Symbol, parent: "Frame | None" = None, entry: int = 0) -> None:
        self.owner = owner  # the module or class whose names are in view
        self.parent = parent
        self.entry = entry  # how many guards were in force when it began
        self.names: dict[str, Value] = {}
        self.drawn_from: dict[str, Value] = {}  # the iterators among them that have been used
        self.outer: set[str] = set()  # declared global or nonlocal
        self.returns: list[tuple[Node, Value]] = []
        self.loops: list[tuple[int, object, object]] = []  # guards at the start, the loop, and this turn of it
        self.on_yield: OnYield = None
        self.site = _NOWHERE  # of the call

    def holder(self, name: str) -> "Frame | None":
        frame: Frame | None = self
        while frame is not None and name not in frame.names:
            frame = frame.parent
        return frame


class TooComplex(Exception):
    """Following a test would take more work than it is allowed."""
