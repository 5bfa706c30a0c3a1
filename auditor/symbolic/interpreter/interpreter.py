"""Follows test code on symbols. It opens every helper, and leaves production and library calls as terms."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.dependencies import TermDependencies
from auditor.symbolic.effects import effect_steps
from auditor.symbolic.interpreter import calls, evaluation, execution, functions
from auditor.symbolic.interpreter.values import (
    Cell,
    Closure,
    Flow,
    Frame,
    Instance,
    Keywords,
    Pending,
    TooComplex,
    Value,
)
from auditor.symbolic.naming import Naming
from auditor.symbolic.normalise.additions import Versions, without_additions
from auditor.symbolic.normalise.outside_uses import OutsideUses
from auditor.symbolic.terms import size_of
from auditor.symbolic.trace import DEFERRED, Recording, Site, Trace
from auditor.syntax.nodes import Node, body_of

MAX_WORK = 150_000  # statements and calls for one test, over all of its rows
MAX_WORK_IN_A_ROW = 40_000
_BYTES_PER_UNIT = 2_000
_MAX_TERM_BYTES = 1 << 20


class Interpreter:
    """One for each suite, since most of what it works out holds for every test."""

    def __init__(self, project: Project, naming: Naming, shallow: bool = False) -> None:
        self.project = project
        self.naming = naming
        self.follows_moves = project is naming.base and bool(naming.moved_paths)
        self.shallow = shallow  # don't look inside functions that are handed to other code
        self.references: dict[object, Node] = {}  # what names outside the test code stand for
        self.plans: dict[object, Any] = {}  # how to run the automatic fixtures, for tests that ask for the same
        self.recordings: dict[object, Recording | None] = {}
        self._dependencies = TermDependencies()
        self._settled: dict[object, tuple[Value, Trace]] = {}
        self.trace = Trace()
        self.globals: dict[Symbol, Value] = {}
        self.active: list[Node] = []  # the functions being followed
        self.caller = Frame(Symbol("", ""))  # of the latest call, for the names in `patch("a.b")`
        self.fixture_value: Callable[[str], Value] = lambda name: ("fixture", name)
        self.choosing = False  # evaluating the condition of an `if`
        self.summary_depth = 0
        self.defining: Symbol | None = None  # whose decorators are being read, which see only earlier statements
        self._work = 0
        self._bodies: dict[int, tuple[Node, tuple[Node, ...]]] = {}
        self._classes: dict[int, tuple[Node, Versions]] = {}
        self._outside_uses = OutsideUses(project, naming.other_side(project))
        self._behind: dict[int, tuple[Node, Value]] = {}
        self._behind_settled: dict[int, tuple[Node, Value]] = {}

    def reset(self) -> None:
        """Start on another test."""
        self.active, self.choosing, self.summary_depth, self.defining, self._work = [], False, 0, None, 0
        self.begin(Trace())

    def forget(self) -> None:
        """Let go of all but what it has settled for every test."""
        self._bodies, self._behind, self._dependencies, self.recordings = {}, {}, TermDependencies(), {}

    def begin(self, trace: Trace) -> None:
        """Start on another row."""
        self.trace, self.globals = trace, {}
        trace.dependencies = self._dependencies
        trace.work_limit = min(self._work + MAX_WORK_IN_A_ROW, MAX_WORK)

    def once(self, key: object, work: Callable[[], Value], stand_in: Node) -> tuple[Value, Trace]:
        """Do something that comes out the same for every test, by itself. `stand_in` breaks a cycle."""
        if key not in self._settled:
            during = self.trace, self.globals, self.active, self.choosing, self.summary_depth, self.defining, self._work
            self._settled[key] = stand_in, Trace()
            self.reset()
            made_before = len(self._behind)
            try:
                value, trace = work(), self.trace
            except BaseException:
                del self._settled[key]
                raise
            finally:
                self.trace, self.globals, self.active, self.choosing, self.summary_depth, self.defining, self._work = (
                    during
                )
            self._behind_settled.update(islice(reversed(self._behind.items()), len(self._behind) - made_before))
            result = value if isinstance(value, tuple) else value.term if isinstance(value, Cell) else ()
            trace.steps = effect_steps(trace.steps, trace, results=(result,))
            self._settled[key] = value, trace
        return self._settled[key]

    def value(self, node: Node, frame: Frame) -> Value:
        return evaluation.BY_TAG[node[0]](self, node, frame)

    def term(self, node: Node, frame: Frame) -> Node:
        value = evaluation.BY_TAG[node[0]](self, node, frame)
        return value if type(value) is tuple else self.to_term(value)

    def run(self, body: tuple[Node, ...], frame: Frame) -> Flow:
        route, _, origin = frame.site
        for statement in body:
            self.spend()
            self.trace.site = Site((*route, id(statement)), statement, origin or statement)
            if (flow := execution.BY_TAG[statement[0]](self, statement, frame)) not in (None, "next"):
                return flow or "next"
        return "next"

    def call(self, function: Value, args: list[Value], keywords: Keywords) -> Value:
        self.spend()
        if isinstance(function, Closure) and function.node[0] == "def":
            return functions.invoke(self, function, args, keywords)
        return calls.call_out(self, self.to_term(function), args, keywords)

    def to_term(self, value: Value) -> Node:
        """A value as a term, for use inside another."""
        if isinstance(value, tuple):
            return value
        if isinstance(value, Cell):
            return value.term
        if isinstance(value, Pending):
            # Whatever is handed a coroutine may drop it, or its failure.
            with self.trace.under(*([DEFERRED] if value.kind == "coroutine" else [])):
                return self.to_term(functions.finish(self, value))
        term = (value.term[0], value.term[1]) if isinstance(value, Instance) else functions.seal(self, value)
        self._behind[id(term)] = term, value
        self.trace.captures |= isinstance(value, Closure) and value.frame.parent is not None
        return term

    def from_term(self, term: Node) -> Value:
        """The function or object behind a term that comes out of a container, or else the term, ready for use."""
        if term[0] in ("list", "dict", "set"):
            return Cell(term, self.trace.depth)
        found = self._behind.get(id(term)) or self._behind_settled.get(id(term))
        return found[1] if found else term

    def body(self, function: Node) -> tuple[Node, ...]:
        if id(function) not in self._bodies:
            self._bodies[id(function)] = function, body_of(function)
        return self._bodies[id(function)][1]

    def versions(self, cls: Closure) -> Versions:
        """A class as it is compared with itself on the other side of the patch."""
        node, other = cls.node, self.naming.other_side(self.project)
        if cls.frame.parent is not None or other is self.project:
            return Versions(node, node)
        if id(node) not in self._classes:
            symbol = cls.frame.owner.child(node[1])
            self._classes[id(node)] = node, without_additions(symbol, node, self.project, other, self._outside_uses)
        return self._classes[id(node)][1]

    def tally(self) -> Callable[[Node], Node]:
        """Weighs the items of a list as they are made. They may share a large part, which the whole would repeat."""
        total = 0

        def add(item: Node) -> Node:
            nonlocal total
            total += _size(item)
            self.spend(MAX_WORK if total > _MAX_TERM_BYTES else 0)
            return item

        return add

    def weigh(self, value: Value) -> Value:
        """Charge for a value's size when it is named, since `x = f(x, x)` doubles it at no other cost."""
        term = value.term if isinstance(value, Cell) else value
        if isinstance(term, tuple) and len(term) > 1 and term[0] not in ("ref", "ext", "int", "const"):
            size = _size(term)
            self.spend(MAX_WORK if size > _MAX_TERM_BYTES else size // _BYTES_PER_UNIT)
        return value

    def spend(self, units: int = 1) -> None:
        self._work += units
        if self._work > self.trace.work_limit:
            raise TooComplex


def _size(term: Node) -> int:
    try:
        return size_of(term)
    except ValueError as error:  # nested too deeply
        raise TooComplex from error
