"""A rule's check, text and examples, written once for `auditor explain`, the docs and the tests."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity

Files = dict[str, str | None]  # None deletes the file


class Example(Struct, frozen=True, kw_only=True):
    """A patch to the sample project in `auditor.engine.sample`, and what the rule says about it."""

    title: str
    patch: Files
    severity: Severity | None  # None: the rule stays quiet
    says: str = ""  # part of the finding's message
    base: Files = {}  # committed to the target first; "<sha:0>" is the sample's own commit
    args: tuple[str, ...] = ()


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    summary: str  # one line: when it fires
    severity: str  # in words, since most rules have more than one
    what: str
    why: str
    fix: str
    examples: tuple[Example, ...]
    check: Callable[[Audit], Iterable[Finding]]
    # The pre-commit hook fails only on "records" rules. "verify" rules need the results of a run.
    scope: Literal["records", "code", "verify"] = "code"
