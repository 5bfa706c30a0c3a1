"""What a rule says about a patch."""

import hashlib
from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "note"]
Action = Literal["fix", "review"]  # "fix" if the patch's author can clear it


class SourceLine(Struct, frozen=True, order=True):
    line: int
    text: str  # as written, with its indentation; cut if it is very long


class Assertion(Struct, frozen=True, kw_only=True):
    """A statement at head with which a test checks something."""

    test: str
    path: str
    lines: tuple[SourceLine, ...]


class Finding(Struct, frozen=True, kw_only=True):
    rule: str
    severity: Severity
    action: Action = "review"
    message: str  # one true statement about the patch
    remedy: str  # what to do next
    path: str | None = None
    line: int | None = None
    tests: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()  # for a finding about evidence, those whose statements lack it
    assertions: tuple[Assertion, ...] = ()  # for self-graded code, a few that vouch for it
    field: str | None = None  # the record field at fault
    before: str | None = None
    after: str | None = None
    evidence: tuple[str, ...] = ()  # commits, import chains and output, a line each
    fingerprint: str
    parts: tuple[str, ...] = ()  # if it gathers several, a fingerprint for each; approving them all approves it
    follows: tuple[str, ...] = ()  # for an edit that only adapts old tests, the changed symbols that call for it
    adaptations: tuple["Finding", ...] = ()  # such edits, where they follow this finding's symbols
    approved: bool = False

    @property
    def pieces(self) -> tuple[str, ...]:
        """The fingerprints that approve it between them."""
        return self.parts or (self.fingerprint,)


def usual_action(severity: Severity) -> Action:
    """An error is for the author to undo. A warning may well be intended, which only a person can say."""
    return "fix" if severity == "error" else "review"


def fingerprint(rule: str, subject: str, *content: object) -> str:
    """Name a finding by what changed, never by where or when, so that it survives a rebase.

    Each part of `content` needs a stable repr: no sets, line numbers or commit ids.
    """
    return hashlib.sha256(ascii((rule, subject, content)).encode()).hexdigest()[:24]
