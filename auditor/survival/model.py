"""What a patch did to the tests that already existed."""

from typing import Literal, NamedTuple

from msgspec import Struct

from auditor.project.symbol import Symbol
from auditor.survival.clipping import Quote
from auditor.survival.reasons import Doubt, LossKind, Reason, severity
from auditor.survival.word_edits import WordEdit
from auditor.symbolic.trace import Site
from auditor.syntax.nodes import Statement
from auditor.syntax.tree import Node


class CheckedSymbols(Struct, frozen=True):
    """The production code that a test's old checks name."""

    symbols: frozenset[Symbol]
    attributes: frozenset[str]


class TestChange(Struct, frozen=True):
    kind: Literal["kept", "new", "rewritten", "undermined"]  # buckets B, C, C and D
    reason: str
    origins: tuple[str, ...] = ()  # the base's tests whose checks it carries, or that it replaced
    footing: CheckedSymbols | None = None  # set when it was edited, since only its old checks vote
    follows_rename: bool = False
    follows_change: bool = False  # it lost its vote only by following the production change
    gained_checks: bool = False
    sources: tuple[str, ...] = ()  # the origins that gave it most of its assertions, or most of theirs
    symbols: frozenset[Symbol] = frozenset()  # the helpers, fixtures and constants that it uses, if it was compared


class Rewrite(NamedTuple):
    """Neighbouring statements, headers, decorators or rows on the base, and those at head that replace them."""

    old: tuple[Node, ...]
    new: tuple[Node, ...]


class Loss(Struct, frozen=True, kw_only=True):
    """Checks that can't be shown to survive, for one reason."""

    reason: Reason
    doubt: Doubt | None = None
    tests: tuple[str, ...]  # ids on the base
    sites: tuple[Site, ...] = ()  # where the base made the checks
    path: str
    qualname: str
    statement: Statement | None = None  # at head, in that definition: where to point. None if the check simply went.
    part: Node | None = None  # the decorator, row or handler of `statement` that was edited
    detail: str  # completes a sentence about the test
    retold: str = ""  # shown in place of `detail`, which fingerprints rest on, where that would mislead
    origin: Symbol | None = None  # that definition on the base
    edits: tuple[Rewrite, ...] = ()  # what to quote, best first
    verbatim: Quote | None = None  # from a data file
    words: WordEdit | None = None  # equal for losses with one cause
    # What changed, as terms. They are shown where the definition's own text has nothing to quote.
    before: str | None = None
    after: str | None = None
    follows: bool = False  # the edit only follows the production change, which still costs the vote
    read_with: frozenset[Symbol] = frozenset()  # the changed code that the edit adapts to, unless it is harmless
    is_moot: bool = False  # the test names the file, but doesn't open it, or the file is the code under test
    is_setup: bool = False  # the assertions are as they were, and only what leads up to them changed
    keeps_expectation: bool = False  # the test expects what it did, though of other calls or inputs
    heir_file: str = ""  # for a removed test, the new file that may do its job
    subject_gone: bool = False  # the production code that it checked went too
    content: str = ""  # a digest of the change, for the fingerprint

    @property
    def wording(self) -> str:
        return self.retold or self.detail

    @property
    def follows_harmlessly(self) -> bool:
        return self.follows and not self.read_with

    @property
    def kind(self) -> LossKind:
        return severity(self.reason, self.doubt).kind

    @property
    def certain(self) -> bool:
        """False where the change may well be innocent, or can't be ranked."""
        return severity(self.reason, self.doubt).certain


class Survival(Struct, frozen=True):
    fates: dict[str, TestChange]  # by id at head; any other test is untouched
    losses: list[Loss]
    moot: list[Loss] = []  # no losses at all, but people have signed fingerprints that count them
