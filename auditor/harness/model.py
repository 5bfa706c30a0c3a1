"""One change to the harness."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from auditor.syntax.nodes import Statement


class HarnessChange(Struct, frozen=True, kw_only=True):
    path: str
    line: int | None = None  # found by searching the text; `statement` is exact, where there is one
    qualname: str = ""  # the definition at head that holds, or is, `statement`
    statement: Statement | None = None
    severity: Literal["error", "warning"] = "warning"
    message: str
    remedy: str = "Undo it, or have a reviewer approve it."
    before: str | None = None
    after: str | None = None
    excerpt: tuple[str | None, str | None] | None = None  # a clearer before and after, which no approval rests on
    tests: tuple[str, ...] = ()  # head ids that it could make easier to pass
    subject: str  # what changed, for the fingerprint
    content: str = ""  # whatever else an approval must cover, beyond `before` and `after`


def may_change(ids: Iterable[str]) -> str:
    return f"That can change the result of {some_tests(ids)}."


def some_tests(ids: Iterable[str]) -> str:
    first, *rest = ids
    if not rest:
        return first
    return f"{first} and {len(rest)} other {'tests' if len(rest) > 1 else 'test'}"
