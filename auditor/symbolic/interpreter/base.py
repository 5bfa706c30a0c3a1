"""The interpreter's state, and the four operations through which its parts call one another.

Each module of this package handles one part of the language and imports only this base class. The concrete
`Interpreter` imports them all, and fills in the operations.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import NamedTuple

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.dependencies import TermDependencies
from auditor.symbolic.interpreter.budget import WorkBudget
from auditor.symbolic.interpreter.definitions import Definitions
from auditor.symbolic.interpreter.heap import Heap
from auditor.symbolic.interpreter.values import Cell, Closure, Flow, Frame, Instance, Keywords, Value
from auditor.symbolic.naming import Naming
from auditor.symbolic.terms import DictTerm, ListTerm, PluginFixture, SetTerm, Term
from auditor.symbolic.tracer import Tracer
from auditor.syntax.nodes import Block, ClassDef, Expr, FunctionDef
from auditor.syntax.tree import Node
from auditor.syntax.uses import Chain

CallStack = tuple[FunctionDef | ClassDef, ...]
_MUTABLE = frozenset({ListTerm, DictTerm, SetTerm})


class Settled(NamedTuple):
    """The result of work that comes out the same for every test."""

    value: Value
    trace: Tracer


class _Origin(NamedTuple):
    term: Term  # Holding it keeps its id from being reused.
    value: Closure | Instance


class Mode(NamedTuple):
    """What the interpreter is in the middle of."""

    active: CallStack = ()  # the functions and class bodies being followed
    summary_depth: int = 0  # how many of those are being summarised rather than called
    is_branching: bool = False  # evaluating the condition of an `if`
    is_decorating: bool = False  # running one of the test's own decorators
    defining: Symbol | None = None  # the test whose decorators are being read, which see only earlier statements


class BaseInterpreter(ABC):
    """One for each suite, since most of what it works out holds for every test."""

    def __init__(self, project: Project, naming: Naming, shallow: bool = False) -> None:
        self.project = project
        self.naming = naming
        self.shallow = shallow  # don't look inside functions that are handed to other code
        self.follows_moves = project is naming.base and bool(naming.moved_paths)
        self.definitions = Definitions(project, naming.other_side(project))

        self._references: dict[tuple[str, Chain], Term] = {}
        self._dependencies = TermDependencies()
        self._settled: dict[Hashable, Settled] = {}
        self._origins: dict[int, _Origin] = {}
        self._settled_origins: dict[int, _Origin] = {}

        self.trace = Tracer(self._dependencies)
        self.heap = Heap()
        self.mode = Mode()
        self.budget = WorkBudget()
        self.caller = Frame(Symbol("", ""))  # of the latest call, for the names in `patch("a.b")`
        self.fixture_value: Callable[[str], Value] = PluginFixture  # what `request.getfixturevalue` gives

    @abstractmethod
    def value(self, node: Expr, frame: Frame) -> Value:
        """Evaluate an expression."""

    @abstractmethod
    def run(self, body: Block, frame: Frame) -> Flow:
        """Execute some statements."""

    @abstractmethod
    def call(self, function: Value, args: list[Value], keywords: Keywords) -> Value:
        """Follow a function of the test code, or account for a call into other code."""

    @abstractmethod
    def to_term(self, value: Value) -> Term:
        """A value as a term, for use inside another. This summarises a function and consumes a generator."""

    # Values and terms

    def term(self, node: Expr, frame: Frame) -> Term:
        return self.to_term(self.value(node, frame))

    def to_terms(self, values: list[Value]) -> list[Term]:
        return [self.to_term(value) for value in values]

    def to_keyword_terms(self, keywords: Keywords) -> dict[str, Term]:
        return {name: self.to_term(value) for name, value in keywords.items()}

    def from_term(self, term: Term) -> Value:
        """The function or object behind a term that comes out of a container, or else the term, ready for use."""
        if type(term) in _MUTABLE:
            return Cell(term, self.trace.stack.depth)
        origin = self._origins.get(id(term)) or self._settled_origins.get(id(term))
        return origin.value if origin else term

    def _remember_origin(self, term: Term, value: Closure | Instance) -> None:
        self._origins[id(term)] = _Origin(term, value)

    def known_reference(self, path: str, chain: Chain) -> Term | None:
        """What a dotted name in a file stands for, if it was found to be outside the test code."""
        return self._references.get((path, chain))

    def remember_reference(self, path: str, chain: Chain, term: Term) -> None:
        self._references[path, chain] = term

    # Tests and rows

    def start_test(self) -> Tracer:
        self.mode = Mode()
        self.budget = WorkBudget()
        return self.start_row()

    def start_row(self, is_probe: bool = False, until_first_check: bool = False) -> Tracer:
        self.trace = Tracer(self._dependencies, is_probe, until_first_check)
        self.heap = Heap()
        self.budget.start_row()
        return self.trace

    def forget(self) -> None:
        """Let go of all but what is settled for every test."""
        self.definitions.forget_bodies()
        self._origins = {}
        self._dependencies = TermDependencies()

    def settle(self, key: Hashable, work: Callable[[], Value], stand_in: Term) -> Settled:
        """Do something that comes out the same for every test, apart from any. `stand_in` breaks a cycle."""
        if key not in self._settled:
            self._settled[key] = Settled(stand_in, Tracer())
            try:
                self._settled[key] = self._run_apart(work)
            except BaseException:
                del self._settled[key]
                raise
        return self._settled[key]

    def _run_apart(self, work: Callable[[], Value]) -> Settled:
        outer = self.trace, self.heap, self.mode, self.budget
        trace = self.start_test()
        origins_before = len(self._origins)
        try:
            value = work()
        finally:
            self.trace, self.heap, self.mode, self.budget = outer
        self._settled_origins.update(islice(reversed(self._origins.items()), len(self._origins) - origins_before))
        result = value.term if isinstance(value, Cell) else value
        trace.keep_only_effects(results=(result,) if isinstance(result, Node) else ())
        return Settled(value, trace)

    @contextmanager
    def recording(self, fixture_value: Callable[[str], Value]) -> Iterator[Tracer]:
        """Go on with a trace, heap and budget of their own, so that other tests can replay what happens."""
        outer = self.trace, self.heap, self.budget, self.fixture_value
        self.trace, self.heap, self.budget = self.trace.continuation(), Heap(), WorkBudget()
        self.fixture_value = fixture_value
        try:
            yield self.trace
        finally:
            self.trace, self.heap, self.budget, self.fixture_value = outer

    def provide_fixtures(self, fixture_value: Callable[[str], Value]) -> None:
        self.fixture_value = fixture_value

    def call_from(self, frame: Frame, function: Value, args: list[Value], keywords: Keywords) -> Value:
        self.caller = frame
        return self.call(function, args, keywords)

    # Modes

    @contextmanager
    def _in_mode(self, mode: Mode) -> Iterator[None]:
        outer, self.mode = self.mode, mode
        try:
            yield
        finally:
            self.mode = outer

    def following(self, node: FunctionDef | ClassDef) -> AbstractContextManager[None]:
        return self.with_call_stack((*self.mode.active, node))

    def with_call_stack(self, active: CallStack) -> AbstractContextManager[None]:
        return self._in_mode(self.mode._replace(active=active))

    def summarising(self) -> AbstractContextManager[None]:
        return self._in_mode(self.mode._replace(summary_depth=self.mode.summary_depth + 1))

    def branching(self) -> AbstractContextManager[None]:
        return self._in_mode(self.mode._replace(is_branching=True))

    def decorating(self) -> AbstractContextManager[None]:
        return self._in_mode(self.mode._replace(is_decorating=True))

    def reading_decorators_of(self, function: Symbol) -> AbstractContextManager[None]:
        return self._in_mode(self.mode._replace(defining=function))
