"""The part of a run that a report shows."""

from typing import Literal

from msgspec import Struct

OwnResult = Literal["fails-on-base", "needs-new-api", "passes-on-both", "errors", "skipped"]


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


class ProvenLine(Struct, frozen=True, kw_only=True):
    """With the keys of its row in the report's `statements`."""

    symbol: str
    path: str
    line: int
    change: Literal["added", "changed", "deleted"]


class Preview(Struct, frozen=True, kw_only=True):
    """What a held-out ledger that is not yet reviewed would prove once promoted."""

    id: str
    would_prove: tuple[ProvenLine, ...] = ()  # of the statements that nothing proves now
    objection: str | None = None  # why promoting it would prove nothing
    out_of_time: bool = False  # it may prove more than was measured


class OwnTest(Struct, frozen=True):
    id: str
    result: OwnResult


class RunSummary(Struct, frozen=True, kw_only=True):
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
    candidates: tuple[Preview, ...] = ()
    replayed: bool = False  # the policy asked for a replay, and it matched
