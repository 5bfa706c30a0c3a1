"""What `verify` saw when it ran the project, as plain data for the engine and the rules."""

from collections.abc import Set
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from auditor.engine.result import Obstacle
    from auditor.project.symbol import Symbol

OwnResult = Literal["fails-on-base", "needs-new-api", "passes-on-both", "errors", "skipped"]


class VoterFailure(Struct, frozen=True, kw_only=True):
    """A test that passes on the base, and did not pass on the patch's code."""

    test: str
    steady: bool = True  # False if it also passed there, when repeated
    outcome: str  # on the patch's code, such as "failed" or "skipped"
    on_base: str = "passed"  # or "xfailed"
    cases: tuple[str, ...] = ()  # node ids with their parameters
    cause: str = ""  # the first line of the exception
    output: str = ""


class PropertyFailure(Struct, frozen=True, kw_only=True):
    verdict: str
    case: str | None = None  # None for the campaign, or for the property as a whole
    detail: str = ""
    counterexample: str | None = None  # shrunk; JSON where it can be, else its repr
    replayable: bool = False  # the counterexample can be added as a case
    shared: bool = False  # the base fails in the same way
    stops: bool = False


class Campaign(Struct, frozen=True, kw_only=True):
    seed: int
    budget: int
    trials: int
    exhausted: bool = False  # a Hypothesis test ran out of distinct inputs
    power: float | None = None  # with --fixes, the share of the base's samples that fail


class Probe(Struct, frozen=True, kw_only=True):
    """One property's probes, campaign and tests."""

    id: str
    path: str
    verdict: str | None
    objection: str | None = None  # why the run costs it its vote
    witness: Literal["incident", "imagined"] | None = None  # set when it holds one
    campaign: Campaign | None = None
    failures: tuple[PropertyFailure, ...] = ()

    @property
    def stops(self) -> bool:
        return any(failure.stops for failure in self.failures)


class OwnTest(Struct, frozen=True):
    id: str
    result: OwnResult


class RunSummary(Struct, frozen=True, kw_only=True):
    """The part of a run that the report shows."""

    python: str = ""
    python_version: str = ""
    python_source: str = ""  # how it was chosen, such as "the active environment"
    outcomes: dict[str, int] = {}  # how many of the base's tests passed, failed, were skipped...
    stood_in: tuple[str, ...] = ()  # base tests for which head's text ran
    excused: tuple[str, ...] = ()  # base tests removed along with their subject
    unsteady: tuple[str, ...] = ()  # tests that both pass and fail on the base: candidates for a freeze
    frozen: dict[str, str] = {}  # each frozen test's outcome
    own_tests: tuple[OwnTest, ...] = ()
    probes: tuple[Probe, ...] = ()
    replayed: bool = False  # the policy asked for a replay, and it matched


class Execution(Struct, frozen=True, kw_only=True):
    """Who really ran one changed symbol. Tests go by their ids at head."""

    old_tests: frozenset[str] = frozenset()  # with text that predates the patch, and passed
    new_tests: frozenset[str] = frozenset()  # any other; these never vote for the symbol
    properties: frozenset[str] = frozenset()


class RunResults(Struct, frozen=True, kw_only=True):
    summary: RunSummary = RunSummary()
    obstacles: "tuple[Obstacle, ...]" = ()
    failures: tuple[VoterFailure, ...] = ()
    lost_votes: dict[str, str] = {}  # head id -> why it does not vote after all
    executed: "dict[Symbol, Execution]" = {}  # a symbol that is not here could not be measured
    held_out_reach: "dict[str, Set[Symbol]]" = {}  # by property: what its files, which the graph lacks, reach

    def probe(self, property_id: str) -> Probe | None:
        return next((probe for probe in self.summary.probes if probe.id == property_id), None)
