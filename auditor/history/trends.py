"""Verdicts counted by month, agent, folder and rule."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from auditor.history.result import STOPPED, UNMARKED, Change, Direction, Trends, VerdictTally

_FEWEST_IN_A_HALF = 10
_CRITICAL_Z = 1.96  # two-sided, at the 5% level


def find_trends(changes: Sequence[Change]) -> Trends:
    months = _tallies(changes, lambda change: [change.date.isoformat()[:7]])
    return Trends(
        total=_tally("all", changes),
        direction=_direction(changes),
        by_month=tuple(sorted(months, key=lambda tally: tally.name)),
        by_agent=_tallies(changes, lambda change: change.agents or [UNMARKED]),
        by_folder=_tallies(changes, lambda change: change.folders),
        by_production_folder=_tallies(changes, lambda change: change.production_folders),
        by_rule=_tallies(changes, lambda change: {each.rule for each in change.findings if each.severity != "note"}),
    )


def _direction(newest_first: Sequence[Change]) -> Direction:
    counted = [change for change in newest_first if change.counts_in_shares]
    half = len(counted) // 2
    earlier, later = _tally("earlier", counted[half:]), _tally("later", counted[:half])
    if half < _FEWEST_IN_A_HALF:
        return Direction(answer="unknown", earlier=earlier, later=later)
    rise = later.stopped / later.code_changes - earlier.stopped / earlier.code_changes
    if abs(rise) <= _CRITICAL_Z * _standard_error(earlier, later):
        return Direction(answer="level", earlier=earlier, later=later)
    return Direction(answer="worse" if rise > 0 else "better", earlier=earlier, later=later)


def _standard_error(one: VerdictTally, other: VerdictTally) -> float:
    """Of the difference between two shares, if chance alone made it."""
    pooled = (one.stopped + other.stopped) / (one.code_changes + other.code_changes)
    return math.sqrt(pooled * (1 - pooled) * (1 / one.code_changes + 1 / other.code_changes))


def _tallies(changes: Sequence[Change], names_of: Callable[[Change], Iterable[str]]) -> tuple[VerdictTally, ...]:
    groups: dict[str, list[Change]] = {}
    for change in changes:
        for name in names_of(change):
            groups.setdefault(name, []).append(change)
    tallies = (_tally(name, group) for name, group in groups.items())
    return tuple(sorted(tallies, key=lambda tally: (-tally.changes, tally.name)))


def _tally(name: str, changes: Sequence[Change]) -> VerdictTally:
    counted = [change for change in changes if change.counts_in_shares]
    return VerdictTally(
        name=name,
        changes=len(changes),
        verdicts=dict(Counter(each.verdict for each in changes).most_common()),
        code_changes=len(counted),
        stopped=sum(change.verdict in STOPPED for change in counted),
    )
