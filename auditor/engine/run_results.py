"""What `verify` saw when it ran the project, as plain data for the engine and the rules."""

from collections.abc import Set

from msgspec import Struct

from auditor.engine.obstacle import Obstacle
from auditor.engine.run_summary import Probe, RunSummary
from auditor.project.symbol import Symbol


class VoterFailure(Struct, frozen=True, kw_only=True):
    """A test that passes on the base, and did not pass on the patch's code."""

    test: str
    steady: bool = True  # False if it also passed there, when repeated
    outcome: str  # on the patch's code, such as "failed" or "skipped"
    on_base: str = "passed"  # or "xfailed"
    cases: tuple[str, ...] = ()  # node ids with their parameters
    cause: str = ""  # the first line of the exception
    output: str = ""


class Execution(Struct, frozen=True, kw_only=True):
    """Who really ran one changed symbol. Tests go by their ids at head."""

    old_tests: frozenset[str] = frozenset()  # with text that predates the patch, and passed
    new_tests: frozenset[str] = frozenset()  # any other; these never vote for the symbol
    properties: frozenset[str] = frozenset()


class RunResults(Struct, frozen=True, kw_only=True):
    summary: RunSummary = RunSummary()
    obstacles: tuple[Obstacle, ...] = ()
    failures: tuple[VoterFailure, ...] = ()
    lost_votes: dict[str, str] = {}  # head id -> why it does not vote after all
    executed: "dict[Symbol, Execution]" = {}  # a symbol that is not here could not be measured
    held_out_reach: dict[str, Set[Symbol]] = {}  # by property: what its files, which the graph lacks, reach

    def probe(self, property_id: str) -> Probe | None:
        return next((probe for probe in self.summary.probes if probe.id == property_id), None)
