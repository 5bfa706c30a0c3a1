"""What one run of a test does: its checks, the steps before them, and the conditions on both."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from auditor.project.symbol import Symbol
from auditor.symbolic.dependencies import Parts, TermDependencies
from auditor.symbolic.logic import combine, negate
from auditor.symbolic.terms import CallTerm, External, Raised, Term
from auditor.syntax.nodes import Statement
from auditor.syntax.tree import TRUE

GuardKind = Literal[
    "if",  # runs only when the term is true
    "over",  # runs for each item of the term
    "drawn",  # runs on values from a Hypothesis strategy: PairTerm(variable, strategy)
    "setting",  # runs under a Hypothesis or doctest option: PairTerm(name, value)
    "empty",  # doesn't run, having no rows
    "skip",  # doesn't run when the term is true
    "xfail",  # its failure doesn't count when the term is true
    "tolerant",  # an xfail that isn't strict, so passing doesn't count either
    "rerun",  # a failure is tried again
    "swallowed",  # these exceptions are caught; TRUE if a failed check is among them
    "deferred",  # runs only if other code calls it, or gets that far
]


class Guard(NamedTuple):
    """A condition on whether a check or step runs, or on whether its failure counts."""

    kind: GuardKind
    term: Term = TRUE


class Site(NamedTuple):
    """Where in the test code something happens. The same for every row or turn of a loop that gets there."""

    route: tuple[int, ...] = ()  # the ids of the calling statements and of this one
    statement: Statement | None = None
    origin: Statement | None = None  # the first of those statements, which stands in the test or fixture itself


class Check(NamedTuple):
    claim: Term
    guards: frozenset[Guard]
    position: int  # how many steps came before it
    site: Site


class Step(NamedTuple):
    term: Term  # a call into other code, a patch or a store
    guards: frozenset[Guard]
    site: Site


RAISED = Raised(External("Exception"))  # the condition of a module-level `except` block
SKIPPED = Guard("skip")
PRESUMED = Guard("skip", External("<no plugin or base class has it collected>"))
SWALLOWED = Guard("swallowed")
DEFERRED = Guard("deferred")
SILENCING = frozenset({SKIPPED, SWALLOWED, Guard("empty"), Guard("tolerant")})
CANNOT_REJECT = SILENCING | {Guard("xfail")}  # a strict xfail counts, but fails only when the check passes


class HeldGuard(NamedTuple):
    """A guard that outlasts the statement which gave rise to it, as a skip or an early `return` does."""

    guard: Guard
    scope: object  # the function call or loop that it holds for; None for the rest of the test


class GuardStack:
    """The guards in force at one point of a run."""

    def __init__(self, held: Iterable[HeldGuard] = ()) -> None:
        self.blocks: list[Guard] = []  # of the enclosing blocks, outermost first
        self.held = list(held)
        self._all: frozenset[Guard] | None = None

    @property
    def all(self) -> frozenset[Guard]:
        if self._all is None:
            self._all = frozenset([*self.blocks, *[each.guard for each in self.held]])
        return self._all

    @property
    def depth(self) -> int:
        return len(self.blocks) + len(self.held)

    @property
    def is_deferred(self) -> bool:
        return DEFERRED in self.blocks

    def condition(self, start: int = 0) -> Term:
        """What must be true to get here from a point at which `start` blocks were open."""
        return combine("and", [guard.term for guard in self.blocks[start:] if guard.kind == "if"])

    def condition_without_exceptions(self, start: int) -> Term:
        """Like `condition`, but also that no enclosing `try` caught anything."""
        uncaught = [negate(Raised(guard.term)) for guard in self.blocks[start:] if guard.kind == "swallowed"]
        return combine("and", [self.condition(start), *uncaught])

    def push(self, guards: tuple[Guard, ...]) -> None:
        if guards:
            self.blocks += guards
            self._all = None

    def pop_to(self, start: int) -> None:
        if len(self.blocks) > start:
            del self.blocks[start:]
            self._all = None

    @contextmanager
    def outside_innermost(self) -> Iterator[Guard]:
        """Step out of the innermost block for a while, and give its guard."""
        innermost = self.blocks[-1]
        self.pop_to(len(self.blocks) - 1)
        try:
            yield innermost
        finally:
            self.push((innermost,))

    def hold(self, guard: Guard, scope: object) -> None:
        self.held.append(HeldGuard(guard, scope))
        self._all = None

    def hold_only(self, held: Iterable[HeldGuard]) -> None:
        self.held = list(held)
        self._all = None

    def release(self, scope: object) -> None:
        if self.held:
            self.hold_only([each for each in self.held if each.scope is not scope])


class Trace:
    """The record of one run, for reading. Its subclass `Tracer` writes it.

    Two runs of the same call give equal terms, so steps are told apart by `id(term)`.
    """

    def __init__(self, dependencies: TermDependencies) -> None:
        self.checks: list[Check] = []
        # Checks that a test makes in passing: a time limit, or the length of what it unpacks. Their authors seldom
        # mean them as checks, so they don't make a test able to fail, and losing one is never more than a warning.
        self.side_checks: list[Check] = []
        self.steps: list[Step] = []
        self.step_ids: dict[int, Term] = {}  # holding each term keeps its id from being reused
        self.for_effect: set[int] = set()  # the ids of steps whose result was thrown away
        self.failing: set[int] = set()  # the ids of steps that are expected to raise

        self.library_calls: list[CallTerm] = []
        self.symbols: set[Symbol] = set()  # the helpers, fixtures and constants that it used
        self.guard_sites: list[tuple[Guard, Site]] = []  # where each guard arose

        self.stack = GuardStack()
        self._dependencies = dependencies

    @property
    def guards(self) -> frozenset[Guard]:
        """Those in force now. Once the run is over, those that held until its end."""
        return self.stack.all

    def parts(self, term: Term) -> Parts:
        return self._dependencies.parts(term, self.step_ids)

    def steps_in(self, term: Term) -> list[Term]:
        """The outermost steps in a claim or condition, which may itself be one."""
        return [term] if id(term) in self.step_ids else self.parts(term).steps
