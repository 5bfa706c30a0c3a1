"""A test's normal form."""

from functools import cached_property

from auditor.project.symbol import Symbol
from auditor.symbolic.effects import effect_steps
from auditor.symbolic.setup_steps import Setup
from auditor.symbolic.trace import SILENCING, Check, Step, Trace
from auditor.syntax.nodes import Node, digest


class CaseTrace:
    """One row of a test."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.checks = trace.checks
        self.step_keys = [step.key for step in trace.steps]
        self.distinct_steps = frozenset(self.step_keys)
        self.repeats_a_step = len(self.distinct_steps) < len(self.step_keys)  # so that results could be mixed up

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for two runs that do just the same."""
        steps = self.trace.steps
        links: list[object] = []
        if self.repeats_a_step:
            positions = {id(step.term): at for at, step in enumerate(steps)}
            made_of = [self.trace.steps_in(check.claim) for check in self.checks]
            made_of += [self.trace.parts(step.term).steps for step in steps]
            links = [tuple(map(positions.get, map(id, parts))) for parts in made_of]
        return (
            tuple([check[:3] for check in self.checks]),
            tuple(self.step_keys),
            tuple([step.guards for step in steps]),
            tuple(links),
        )

    @cached_property
    def by_claim(self) -> dict[Node, list[Check]]:
        found: dict[Node, list[Check]] = {}
        for check in self.checks:
            found.setdefault(check.claim, []).append(check)
        return found

    @cached_property
    def setup(self) -> Setup:
        return Setup(self.trace, self._loose)

    @cached_property
    def implicit_checks(self) -> list[Check]:
        """The steps taken for their effect, each as a claim that it runs without raising."""
        return [Check(("runs", step.term), step.guards, 0, step.site) for step in self._loose]

    @cached_property
    def _loose(self) -> list[Step]:
        return effect_steps(self.trace.steps, self.trace)

    def terms_at(self, positions: list[int]) -> list[Node]:
        return [self.trace.steps[at].term for at in positions]


class NormalForm:
    def __init__(self, runs: list[CaseTrace], is_opaque: bool = False) -> None:
        self.runs = runs
        self.is_opaque = is_opaque  # too complex to follow

    @cached_property
    def checks(self) -> list[Check]:
        """Those that can fail the test."""
        return [check for run in self.runs for check in run.checks if counts(check)]

    @cached_property
    def symbols(self) -> set[Symbol]:
        """The helpers, fixtures and constants that it uses."""
        return {symbol for run in self.runs for symbol in run.trace.symbols}

    @cached_property
    def terms(self) -> Node:
        """Every claim, step and condition."""
        traces = [run.trace for run in self.runs]
        entries: list[Check | Step] = [check for trace in traces for check in trace.checks]
        entries += [step for trace in traces for step in trace.steps]
        return (
            *(entry.claim if isinstance(entry, Check) else entry.term for entry in entries),
            *{guard.term for entry in entries for guard in entry.guards},
        )

    @cached_property
    def meaning(self) -> str:
        entries = [entry for run in self.runs for entry in (*run.checks, *run.implicit_checks)]
        parts = {digest((entry.claim, sorted(digest(tuple(guard)) for guard in entry.guards))) for entry in entries}
        return digest(sorted(parts))


def counts(check: Check) -> bool:
    return SILENCING.isdisjoint(check.guards)
