"""What one run of a test does: its checks, the steps before them, and the conditions on both."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from auditor.project.symbol import Symbol
from auditor.symbolic.dependencies import Parts, TermDependencies
from auditor.symbolic.normalise.claims import split
from auditor.symbolic.reads import Reads
from auditor.symbolic.terms import combine, negate, subterms, truth
from auditor.syntax.nodes import FALSE, TRUE, Node, pack

GuardKind = Literal[
    "if",  # runs only when the term is true
    "over",  # runs for each item of the term
    "drawn",  # runs on values from a Hypothesis strategy: ("pair", variable, strategy)
    "setting",  # runs under a Hypothesis or doctest option: ("pair", name, value)
    "empty",  # doesn't run, having no rows
    "skip",  # doesn't run when the term is true
    "xfail",  # its failure doesn't count when the term is true
    "tolerant",  # an xfail that isn't strict, so passing doesn't count either
    "rerun",  # a failure is tried again
    "swallowed",  # these exceptions are caught; TRUE if a failed check is among them
    "deferred",  # runs only if other code calls it, or gets that far
]


class Guard(NamedTuple):
    kind: GuardKind
    term: Node = TRUE


class Site(NamedTuple):
    """Where in the test code something happens. The same for every row or turn of a loop that gets there."""

    route: tuple[int, ...] = ()  # the ids of the calling statements and of this one
    statement: Node | None = None
    origin: Node | None = None  # the first of those statements, which stands in the test or fixture itself


class Check(NamedTuple):
    claim: Node
    guards: frozenset[Guard]
    position: int  # how many steps came before it
    site: Site


class Step(NamedTuple):
    term: Node  # a call into other code, a patch or a store
    guards: frozenset[Guard]
    site: Site
    key: bytes  # the term packed, which unlike a term is quick to hash and compare again


RAISED: Node = ("raised", ("ext", "Exception"))  # the condition of a module-level `except` block
SKIPPED = Guard("skip")
PRESUMED = Guard("skip", ("ext", "<no plugin or base class has it collected>"))
SWALLOWED = Guard("swallowed")
DEFERRED = Guard("deferred")
SILENCING = frozenset({SKIPPED, SWALLOWED, Guard("empty"), Guard("tolerant")})
CANNOT_REJECT = SILENCING | {Guard("xfail")}  # a strict xfail counts, but fails only when the check passes


class CheckFound(Exception):
    """Ends a run that only wanted to know whether there is a check."""


class Trace:
    def __init__(self, until_first_check: bool = False) -> None:
        self.checks: list[Check] = []
        self.steps: list[Step] = []
        self.for_effect: set[int] = set()  # the ids of steps whose result was thrown away
        self.failing: set[int] = set()  # and of those that are expected to raise
        self.step_ids: dict[int, Node] = {}  # holding each term keeps its id from being reused
        self._own_steps = self.steps  # `steps` is another list while a callback is summed up
        self.library_calls: list[Node] = []
        self.reads = Reads()
        self.memoised: dict[object, Any] = {}  # what the test code's cached functions have returned
        self.time_limits: list[float] = []  # in seconds
        self.lengths: list[Node] = []  # the claims that unpacking makes
        self.symbols: set[Symbol] = set()  # the helpers, fixtures and constants that it used
        self.replaced: set[str] = set()  # attributes that it has set or patched, on any object
        self.site = Site()
        self.work_limit = 0
        self.dependencies = TermDependencies()
        self.tearing_down = False
        self.is_probe = False  # of an imaginary test, which shows what the automatic fixtures do
        self.alters_globals = False
        self.captures = False  # it has made a term of a function or class that may hold local state
        self.capturing: frozenset[str] = frozenset()  # the fixtures that capture its output
        self.decorating = False  # running the test's own decorators
        self.expecting = 0  # how many `raises` and `warns` blocks are open
        self.blocks: list[Guard] = []  # from the enclosing blocks
        self.guard_sites: list[tuple[Guard, Site]] = []  # where each arose
        self._lasting: list[tuple[object, Guard]] = []  # from early exits, each with the scope that it holds for
        self._teardown: list[Step] = []
        self._played: dict[int, Node] = {}  # the steps that came of recordings
        self._adopted: set[Trace] = set()
        self._until_first_check = until_first_check

    @property
    def guards(self) -> frozenset[Guard]:
        return frozenset([*self.blocks, *[guard for _, guard in self._lasting]])

    @property
    def depth(self) -> int:
        return len(self.blocks) + len(self._lasting)

    @contextmanager
    def under(self, *guards: Guard) -> Iterator[None]:
        start = len(self.blocks)
        self.blocks += guards
        self.guard_sites += [(guard, self.site) for guard in guards]
        try:
            yield
        finally:
            del self.blocks[start:]

    @contextmanager
    def apart(self) -> Iterator[list[Step]]:
        """Keep the steps of code that may run later out of the test's own."""
        during = self.steps, self.tearing_down
        self.steps, self.tearing_down = [], False
        try:
            yield self.steps
        finally:
            self.steps, self.tearing_down = during

    def condition(self, start: int = 0) -> Node:
        """What must be true to get here from a point at which `start` blocks were open."""
        return combine("and", (guard.term for guard in self.blocks[start:] if guard.kind == "if"))

    def passage(self, start: int) -> Node:
        """Like `condition`, but also that no enclosing `try` caught anything."""
        caught = [("raised", guard.term) for guard in self.blocks[start:] if guard.kind == "swallowed"]
        return combine("and", (self.condition(start), *map(negate, caught)))

    def hold(self, guard: Guard, scope: object = None) -> None:
        """Apply a guard to all that follows, until `scope` is released."""
        if guard.term != FALSE:
            self._lasting.append((scope, guard))
            self.guard_sites.append((guard, self.site))

    def leave(self, start: int, scope: object) -> None:
        """Note an early exit: the rest of `scope` runs only if it was not taken."""
        if truth(condition := self.condition(start)) is None:
            self.hold(Guard("if", negate(condition)), scope)

    def release(self, scope: object) -> None:
        if self._lasting:
            self._lasting = [entry for entry in self._lasting if entry[0] is not scope]

    def disable(self, kind: GuardKind, condition: Node = TRUE) -> None:
        """Note a skip or xfail, which holds for the rest of the test."""
        earlier = [guard.term for _, guard in self._lasting if guard.kind == "if"]
        when = combine("and", (*earlier, self.condition(), condition))
        self.hold(Guard(kind, ("entered", when) if DEFERRED in self.blocks else when))

    def step(self, term: Node, for_effect: bool = False) -> Node:
        (self._teardown if self.tearing_down else self.steps).append(Step(term, self.guards, self.site, pack(term)))
        self.step_ids[id(term)] = term
        if for_effect:
            self.for_effect.add(id(term))
        return term

    def limit_time(self, seconds: Node | None) -> None:
        if seconds and seconds[0] in ("int", "float") and type(seconds[1]) is not complex and seconds[1] > 0:
            self.time_limits.append(seconds[1])

    def end_teardown(self) -> None:
        if self.is_probe:  # What it does to production code's own state, it does before the next test.
            self.steps += [step for step in self._teardown if self._is_on_production_state(step.term)]
        self.tearing_down, self._teardown = False, []

    def _is_on_production_state(self, term: Node) -> bool:
        return not self.parts(term).steps and any(part[0] == "ref" for part in subterms(term))

    def parts(self, term: Node) -> Parts:
        return self.dependencies.parts(term, self.step_ids)

    def steps_in(self, term: Node) -> list[Node]:
        """The outermost steps in a claim or condition, which may itself be one."""
        return [term] if id(term) in self.step_ids else self.parts(term).steps

    def adopt(self, earlier: "Trace", with_checks: bool = True) -> None:
        """Take on what was done before the test began, once."""
        if earlier in self._adopted:
            return
        self._adopted.add(earlier)
        self._own_steps += [step for step in earlier.steps if id(step.term) not in self.step_ids]
        self.step_ids |= {id(step.term): step.term for step in earlier.steps}
        self.for_effect.update(id(step.term) for step in earlier.steps)
        self._take_notes(earlier)
        if with_checks and earlier.checks:
            known = {(check.site.route, check.claim) for check in self.checks}
            lasting = {guard for scope, guard in self._lasting if scope is None}
            fresh = [check for check in earlier.checks if (check.site.route, check.claim) not in known]
            self.checks += [check._replace(position=0, guards=check.guards | lasting) for check in fresh]

    def continued(self) -> "Trace":
        """An empty trace that goes on from here, knowing only the steps that other tests may share."""
        trace = Trace()
        trace.work_limit, trace.dependencies, trace.capturing = self.work_limit, self.dependencies, self.capturing
        trace.is_probe = self.is_probe
        trace.step_ids, trace.replaced, trace._lasting = dict(self._played), set(self.replaced), list(self._lasting)
        return trace

    def play(self, recorded: "Trace") -> None:
        """Do what a trace that went on from the same point did."""
        positions = [len(self.steps)]
        for step in recorded.steps:
            if id(step.term) not in self.step_ids:  # Both may have adopted it.
                self.steps.append(step)
            positions.append(len(self.steps))
        self.checks += [each._replace(position=each.position and positions[each.position]) for each in recorded.checks]
        self._played |= recorded.step_ids
        self.step_ids |= recorded.step_ids
        self.for_effect |= recorded.for_effect
        self._adopted |= recorded._adopted
        self._lasting = list(recorded._lasting)
        self._take_notes(recorded)

    def _take_notes(self, other: "Trace") -> None:
        self.library_calls += other.library_calls
        self.time_limits += other.time_limits
        self.lengths += other.lengths
        self.guard_sites += other.guard_sites
        self.symbols |= other.symbols
        self.replaced |= other.replaced

    def check(self, term: Node) -> None:
        for claim, loops in split(self.reads.dated(term, self)):
            if claim == FALSE:
                self.fail()
            else:
                self._record(claim, self.guards | {Guard(kind, each) for kind, each in loops})

    def fail(self) -> None:
        """`if condition: fail()` is a check that the condition is false."""
        if not self.blocks or self.blocks[-1].kind != "if":
            self._record(FALSE, self.guards)
            return
        innermost = self.blocks.pop()
        self.check(negate(innermost.term))
        self.blocks.append(innermost)

    def _record(self, claim: Node, guards: frozenset[Guard]) -> None:
        if self.tearing_down:  # Only now do its steps matter.
            self.steps += self._teardown
            self._teardown = []
        self.checks.append(Check(claim, guards, len(self.steps) if self.steps is self._own_steps else 0, self.site))
        if self._until_first_check and not self.tearing_down and CANNOT_REJECT.isdisjoint(guards):
            raise CheckFound


class Recording:
    """Compared by identity."""

    def __init__(self, value: Node, trace: Trace) -> None:
        self.value, self.trace = value, trace
