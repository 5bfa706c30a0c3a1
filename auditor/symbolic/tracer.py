"""Writes a trace while a test is being followed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from auditor.project.symbol import Symbol
from auditor.symbolic.dependencies import TermDependencies
from auditor.symbolic.effects import effect_steps
from auditor.symbolic.logic import combine, negate, truth
from auditor.symbolic.queries import subterms
from auditor.symbolic.reads import Reads
from auditor.symbolic.terms import CallTerm, CompareTerm, Entered, FinishesWithin, Ref, Term, call
from auditor.symbolic.trace import CANNOT_REJECT, DEFERRED, Check, Guard, GuardKind, Site, Step, Trace
from auditor.syntax.tree import FALSE, TRUE, Float, Int


class CheckFound(Exception):
    """Ends a run that only wanted to know whether there is a check."""


class Tracer(Trace):
    """Other code reads its fields, and changes them only through its methods."""

    def __init__(
        self, dependencies: TermDependencies | None = None, is_probe: bool = False, until_first_check: bool = False
    ) -> None:
        super().__init__(dependencies or TermDependencies())
        self.is_probe = is_probe  # of an imaginary test, which shows what the automatic fixtures do
        self.site = Site()
        self.reads = Reads()
        self.expecting = 0  # how many `raises` and `warns` blocks are open
        self.replaced: set[str] = set()  # attributes that the test has set or patched, on any object
        self.capturing: frozenset[str] = frozenset()  # the fixtures that capture its output
        self._until_first_check = until_first_check
        self._own_steps = self.steps  # `steps` is another list while a callback is summarised
        self._is_tearing_down = False
        self._teardown_steps: list[Step] = []
        self._replayed: dict[int, Term] = {}  # the steps that came from recordings, by id
        self._adopted: set[Tracer] = set()

    def move_to(self, site: Site) -> None:
        self.site = site

    # Guards

    @contextmanager
    def under(self, *guards: Guard) -> Iterator[None]:
        start = len(self.stack.blocks)
        self.stack.push(guards)
        self.guard_sites += [(guard, self.site) for guard in guards]
        try:
            yield
        finally:
            self.stack.pop_to(start)

    def hold(self, guard: Guard, scope: object = None) -> None:
        """Apply a guard to all that follows, until `scope` is released."""
        if guard.term != FALSE:
            self.stack.hold(guard, scope)
            self.guard_sites.append((guard, self.site))

    def release(self, scope: object) -> None:
        self.stack.release(scope)

    def exit_early(self, start: int, scope: object) -> None:
        """The rest of `scope`, which began with `start` blocks open, runs only if this point was not reached."""
        condition = self.stack.condition(start)
        if truth(condition) is None:
            self.hold(Guard("if", negate(condition)), scope)

    def disable(self, kind: GuardKind, condition: Term = TRUE) -> None:
        """Note a skip or xfail, which holds for the rest of the test."""
        earlier = [each.guard.term for each in self.stack.held if each.guard.kind == "if"]
        when = combine("and", [*earlier, self.stack.condition(), condition])
        self.hold(Guard(kind, Entered(when) if self.stack.is_deferred else when))

    # Steps

    def step(self, term: Term, for_effect: bool = False) -> Term:
        steps = self._teardown_steps if self._is_tearing_down else self.steps
        steps.append(Step(term, self.stack.all, self.site))
        self.step_ids[id(term)] = term
        if for_effect:
            self.for_effect.add(id(term))
        return term

    def discard_result(self, term: Term) -> None:
        """If a term is a step, note that it was taken for its effect."""
        if id(term) in self.step_ids:
            self.for_effect.add(id(term))

    def expect_to_fail(self, step: Term) -> None:
        self.failing.add(id(step))

    def reset_guards_of_steps(self, first: int) -> None:
        """Give the steps from position `first` on the guards that are in force now."""
        self.steps[first:] = [step._replace(guards=self.guards) for step in self.steps[first:]]

    def keep_only_effects(self, results: tuple[Term, ...]) -> None:
        self.steps = effect_steps(self.steps, self, results=results)

    @contextmanager
    def separate_steps(self) -> Iterator[list[Step]]:
        """Keep the steps of code that may run later out of the test's own."""
        outer = self.steps, self._is_tearing_down
        self.steps, self._is_tearing_down = [], False
        try:
            yield self.steps
        finally:
            self.steps, self._is_tearing_down = outer

    @contextmanager
    def in_expectation(self) -> Iterator[None]:
        self.expecting += 1
        try:
            yield
        finally:
            self.expecting -= 1

    def set_tearing_down(self, is_tearing_down: bool) -> None:
        """The steps of a fixture's teardown are set aside, unless a check follows them."""
        self._is_tearing_down = is_tearing_down

    def end_teardown(self) -> None:
        if self.is_probe:  # What teardown does to production code's own state, the next test sees.
            self.steps += [step for step in self._teardown_steps if self._is_on_production_state(step.term)]
        self._is_tearing_down = False
        self._teardown_steps = []

    def _is_on_production_state(self, term: Term) -> bool:
        return not self.parts(term).steps and any(type(part) is Ref for part in subterms(term))

    # Checks

    def record_check(self, claim: Term, guards: frozenset[Guard]) -> None:
        """For a claim that is already in normal form. `interpreter.checking` takes any term."""
        if self._is_tearing_down:
            self.steps += self._teardown_steps
            self._teardown_steps = []
        position = len(self.steps) if self.steps is self._own_steps else 0
        self.checks.append(Check(claim, guards, position, self.site))
        if self._until_first_check and not self._is_tearing_down and CANNOT_REJECT.isdisjoint(guards):
            raise CheckFound

    def check_length(self, value: Term, length: int) -> None:
        """As unpacking does."""
        self._record_side_check(CompareTerm("==", call("len", value), Int(length)))

    def check_time_limit(self, seconds: Term | None) -> None:
        if isinstance(seconds, (Int, Float)) and seconds.value > 0:
            self._record_side_check(FinishesWithin(seconds.value))

    def _record_side_check(self, claim: Term) -> None:
        self.side_checks.append(Check(claim, self.guards, 0, self.site))

    def drop_checks_after_last_step(self, first: int) -> None:
        """Of the checks from position `first` on."""
        self.checks[first:] = [check for check in self.checks[first:] if check.position < len(self.steps)]

    def restrict_checks(self, under: Guard, added: Guard) -> None:
        """Add a guard to each check so far that has the guard `under`."""
        for at, check in enumerate(self.checks):
            if under in check.guards:
                self.checks[at] = check._replace(guards=check.guards | {added})

    # Notes

    def note_symbol(self, symbol: Symbol) -> None:
        self.symbols.add(symbol)

    def note_library_call(self, term: CallTerm) -> None:
        self.library_calls.append(term)

    def note_replaced(self, attribute: str) -> None:
        self.replaced.add(attribute)

    def note_capturing(self, fixture: str) -> None:
        self.capturing |= {fixture}

    # Work that tests share

    def adopt(self, earlier: "Tracer", with_checks: bool = True) -> None:
        """Take on what was done before the test began, such as working out a constant. Only the first time counts."""
        if earlier in self._adopted:
            return
        self._adopted.add(earlier)
        self._own_steps += [step for step in earlier.steps if id(step.term) not in self.step_ids]
        for step in earlier.steps:
            self.step_ids[id(step.term)] = step.term
            self.for_effect.add(id(step.term))
        self._copy_notes(earlier)
        if with_checks and earlier.checks:
            self._adopt_checks(earlier.checks)

    def _adopt_checks(self, checks: Iterable[Check]) -> None:
        known = {(check.site.route, check.claim) for check in self.checks}
        on_whole_test = {each.guard for each in self.stack.held if each.scope is None}
        for check in checks:
            if (check.site.route, check.claim) not in known:
                self.checks.append(check._replace(position=0, guards=check.guards | on_whole_test))

    def adopt_preparation(self, preparation: Trace) -> None:
        """Take on the symbols, and the checks in callbacks, that were met in reading the test's decorators."""
        self.checks += [check._replace(position=0) for check in preparation.checks if DEFERRED in check.guards]
        self.symbols |= preparation.symbols

    def continuation(self) -> "Tracer":
        """An empty trace that goes on from here, knowing only the steps that other tests may share."""
        tracer = Tracer(self._dependencies, self.is_probe)
        tracer.capturing = self.capturing
        tracer.replaced = set(self.replaced)
        tracer.step_ids = dict(self._replayed)
        tracer.stack.hold_only(self.stack.held)
        return tracer

    def replay(self, recorded: "Tracer") -> None:
        """Do what a continuation from the same point did."""
        positions = [0]  # the position here of each position there
        for step in recorded.steps:
            if id(step.term) not in self.step_ids:  # Both may have adopted it.
                self.steps.append(step)
            positions.append(len(self.steps))
        self.checks += [check._replace(position=positions[check.position]) for check in recorded.checks]
        self._replayed |= recorded.step_ids
        self.step_ids |= recorded.step_ids
        self.for_effect |= recorded.for_effect
        self._adopted |= recorded._adopted
        self.stack.hold_only(recorded.stack.held)
        self._copy_notes(recorded)

    def _copy_notes(self, other: "Tracer") -> None:
        self.library_calls += other.library_calls
        self.side_checks += other.side_checks
        self.guard_sites += other.guard_sites
        self.symbols |= other.symbols
        self.replaced |= other.replaced
