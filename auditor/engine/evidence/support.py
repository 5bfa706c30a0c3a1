"""What stands behind one statement."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.engine.result import EVIDENCE_LEVELS, BreakRow, Evidence


class Support(Struct, frozen=True):
    evidence: Evidence
    reason: str  # a clause about the statement, such as "no test reaches it"
    test: str | None = None  # the test that best shows it
    properties: frozenset[str] = frozenset()  # the ids of those that prove it
    measured: bool = False
    unnoticed: tuple[BreakRow, ...] = ()


def weakest(supports: Iterable[Support]) -> Support | None:
    return max(supports, key=_weakness, default=None)


def _weakness(support: Support) -> int:
    return EVIDENCE_LEVELS.index(support.evidence)
