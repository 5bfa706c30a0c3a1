"""A test's normal form: what it checks and does, with nothing left of how it is written."""

from functools import cached_property

from auditor.project.symbol import Symbol
from auditor.symbolic.effects import effect_steps
from auditor.symbolic.setup_steps import Setup
from auditor.symbolic.terms import Runs, Term
from auditor.symbolic.trace import SILENCING, Check, Step, Trace
from auditor.syntax.encoding import digest


class CaseTrace:
    """The finished trace of a test with one set of parameters."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.checks = trace.checks
        self.step_keys = [step.term for step in trace.steps]
        self.distinct_steps = frozenset(self.step_keys)
        self.repeats_a_step = len(self.distinct_steps) < len(self.step_keys)

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for two traces that do just the same."""
        checks = tuple([(check.claim, check.guards, check.position) for check in self.checks])
        step_guards = tuple([step.guards for step in self.trace.steps])
        return checks, tuple(self.step_keys), step_guards, self._data_flow()

    def _data_flow(self) -> tuple[tuple[int | None, ...], ...]:
        """The positions of the steps that each check and step is made of. Their terms say so, unless one repeats."""
        if not self.repeats_a_step:
            return ()
        trace = self.trace
        positions = {id(step.term): position for position, step in enumerate(trace.steps)}
        inputs = [trace.steps_in(check.claim) for check in self.checks]
        inputs += [trace.parts(step.term).steps for step in trace.steps]
        return tuple(tuple([positions.get(id(term)) for term in terms]) for terms in inputs)

    @cached_property
    def by_claim(self) -> dict[Term, list[Check]]:
        found: dict[Term, list[Check]] = {}
        for check in self.checks:
            found.setdefault(check.claim, []).append(check)
        return found

    @cached_property
    def setup(self) -> Setup:
        return Setup(self.trace, self._effect_steps)

    @cached_property
    def implicit_checks(self) -> list[Check]:
        """The steps taken for their effect, each as a claim that it runs without raising."""
        return [Check(Runs(step.term), step.guards, 0, step.site) for step in self._effect_steps]

    @cached_property
    def _effect_steps(self) -> list[Step]:
        return effect_steps(self.trace.steps, self.trace)

    def terms_at(self, positions: list[int]) -> list[Term]:
        return [self.trace.steps[position].term for position in positions]


class NormalForm:
    """A test's traces, one for each set of parameters."""

    def __init__(self, runs: list[CaseTrace], is_opaque: bool = False) -> None:
        self.runs = runs
        self.is_opaque = is_opaque  # too complex to follow

    @cached_property
    def checks(self) -> list[Check]:
        """The checks that can fail the test."""
        return [check for run in self.runs for check in run.checks if counts(check)]

    @cached_property
    def symbols(self) -> set[Symbol]:
        """The helpers, fixtures and constants that it uses."""
        return {symbol for run in self.runs for symbol in run.trace.symbols}

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every claim, step and condition."""
        checks = [check for run in self.runs for check in run.trace.checks]
        steps = [step for run in self.runs for step in run.trace.steps]
        guard_sets = [check.guards for check in checks] + [step.guards for step in steps]
        conditions = {guard.term for guards in guard_sets for guard in guards}
        return (*(check.claim for check in checks), *(step.term for step in steps), *conditions)

    @cached_property
    def meaning(self) -> str:
        """A digest of its checks, explicit and implicit, whatever their order. Fingerprints rest on it."""
        checks = [check for run in self.runs for check in (*run.checks, *run.implicit_checks)]
        return digest(sorted({_digest_of(check) for check in checks}))


def counts(check: Check) -> bool:
    """Whether a check runs, and its failure is reported."""
    return SILENCING.isdisjoint(check.guards)


def _digest_of(check: Check) -> str:
    guards = sorted(digest((guard.kind, guard.term)) for guard in check.guards)
    return digest((check.claim, guards))
