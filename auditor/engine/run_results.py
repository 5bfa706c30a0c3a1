"""What `verify` saw when it ran the project, as plain data for the engine and the rules."""

from collections.abc import Set
from typing import Literal

from msgspec import Struct

from auditor.changes.model import ChangedStatement
from auditor.engine.obstacle import Obstacle
from auditor.engine.run_summary import Probe, RunSummary
from auditor.project.symbol import Symbol

# Who can notice a break, strongest first: a voter in bucket A, a voter in bucket B, or a test that can't vote.
Rank = Literal["property", "voter", "non-voter"]
Unmeasured = Literal[
    "budget",  # the time ran out before anyone noticed a break
    "no-break",  # tests execute it, but it can't be made to behave differently in them
    "part-not-run",  # tests execute it, but never the part that changed
    "unseen",  # it ran where it can't be watched: through another import hook, or in a test that the patch brought down
    "rejected",  # a voter or property that executes it fails on the patch as it is, so it can't be asked about a break
    "untrusted",  # the tests that execute it have no vote and fail, or don't pass when they are run again
]


class VoterFailure(Struct, frozen=True, kw_only=True):
    """A test that passes on the base, and did not pass on the patch's code."""

    test: str
    steady: bool = True  # False if it also passed there, when repeated
    passes_alone: bool = False  # it fails only after the tests that come before it
    outcome: str  # on the patch's code, such as "failed" or "skipped"
    on_base: str = "passed"  # or "xfailed"
    cases: tuple[str, ...] = ()  # node ids with their parameters
    cause: str = ""  # the first line of the exception
    output: str = ""


class OwnFailure(Struct, frozen=True, kw_only=True):
    """A test that the patch wrote, and that does not pass on it."""

    test: str
    outcome: str  # "failed", "errored", "crashed" or "timed out"
    cases: tuple[str, ...] = ()  # node ids with their parameters
    cause: str = ""  # the first line of the exception
    output: str = ""


class Break(Struct, frozen=True, kw_only=True):
    """One way in which a statement was made wrong. The texts are one line each, from the audited repository."""

    line: int  # on the base if `on_base`; 0 for a whole data file
    original: str  # the part of the statement that was broken
    broken: str  # what ran in its place; empty if it was left out
    on_base: bool = False  # it was made in the base's code, since the patch removes that part
    undoes_edit: bool = False


class Notice(Struct, frozen=True, kw_only=True):
    """A test or property that passes unbroken, and fails under a break."""

    rank: Rank
    test: str | None  # its id at head; None for a ledger's check, or for a test that only the ledger's side has
    properties: frozenset[str] = frozenset()  # with the rank "property", the voting properties that it belongs to
    noticed: Break


class Measurement(Struct, frozen=True, kw_only=True):
    """Who executed one changed statement, and who noticed when it was broken. Tests go by their ids at head.

    What runs on import is executed by the tests that reach its symbol; a default, by those that call its function.
    """

    properties: frozenset[str] = frozenset()  # the voting properties that executed it
    voters: frozenset[str] = frozenset()  # the voting tests whose old text executed it
    non_voters: frozenset[str] = frozenset()  # the patch's own tests that did, and old ones that can't vote
    notice: Notice | None = None  # the strongest found
    survivors: tuple[Break, ...] = ()  # breaks that the tests which executed it, down to the notice's rank, let pass
    unmeasured: Unmeasured | None = None  # beside a notice, "budget" means that a stronger one may have been missed


class RunResults(Struct, frozen=True, kw_only=True):
    summary: RunSummary = RunSummary()
    obstacles: tuple[Obstacle, ...] = ()
    failures: tuple[VoterFailure, ...] = ()
    passed_as_written: frozenset[str] = frozenset()  # the base's tests that pass on the patch, in their old text
    own_failures: tuple[OwnFailure, ...] = ()
    measured: dict[ChangedStatement, Measurement] = {}  # every changed statement, or none if there are obstacles
    lost_votes: dict[str, str] = {}  # head id -> why it does not vote after all
    held_out_reach: dict[str, Set[Symbol]] = {}  # by property: what its files, which the graph lacks, reach

    def probe(self, property_id: str) -> Probe | None:
        return next((probe for probe in self.summary.probes if probe.id == property_id), None)
