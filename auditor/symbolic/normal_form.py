"""A test's normal form: what it checks and does, with nothing left of how it is written."""

from functools import cached_property

from auditor.project.symbol import Symbol
from auditor.symbolic.behaviour import RunBehaviour, behaviour_of, digest_of_checks
from auditor.symbolic.effects import effect_steps
from auditor.symbolic.setup_steps import Setup
from auditor.symbolic.terms import Runs, Term
from auditor.symbolic.trace import SILENCING, Check, Step, Trace


class CaseTrace:
    """The finished trace of a test with one set of parameters."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.checks = trace.checks
        self.side_checks = trace.side_checks
        self.step_keys = [step.term for step in trace.steps]
        self.distinct_steps = frozenset(self.step_keys)
        self.repeats_a_step = len(self.distinct_steps) < len(self.step_keys)

    @cached_property
    def behaviour(self) -> RunBehaviour:
        return behaviour_of(self.trace, self.repeats_a_step)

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

    @property
    def behaviour(self) -> list[RunBehaviour]:
        """Equal for two tests that are the same."""
        return [run.behaviour for run in self.runs]

    @cached_property
    def meaning(self) -> str:
        """The part of its behaviour that an approval is bound to: its checks, and that its other steps don't raise."""
        return digest_of_checks(check for run in self.runs for check in (*run.behaviour.checks, *run.implicit_checks))


def counts(check: Check) -> bool:
    """Whether a check runs, and its failure is reported."""
    return SILENCING.isdisjoint(check.guards)
