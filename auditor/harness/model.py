"""One change to the harness."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct


class HarnessChange(Struct, frozen=True, kw_only=True):
    path: str
    line: int | None = None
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
    return first if not rest else f"{first} and {len(rest)} other test{'s' if rest[1:] else ''}"
