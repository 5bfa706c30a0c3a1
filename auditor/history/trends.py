"""Verdicts counted by month, agent, folder and rule."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from auditor.history.result import UNMARKED, Change, Trends, VerdictTally


def find_trends(changes: Sequence[Change]) -> Trends:
    months = _tallies(changes, lambda change: [change.date.isoformat()[:7]])
    return Trends(
        total=_tally("all", changes),
        by_month=tuple(sorted(months, key=lambda tally: tally.name)),
        by_agent=_tallies(changes, lambda change: change.agents or [UNMARKED]),
        by_folder=_tallies(changes, lambda change: change.folders),
        by_rule=_tallies(changes, lambda change: {each.rule for each in change.findings if each.severity != "note"}),
    )


def _tallies(changes: Sequence[Change], names_of: Callable[[Change], Iterable[str]]) -> tuple[VerdictTally, ...]:
    groups: dict[str, list[Change]] = {}
    for change in changes:
        for name in names_of(change):
            groups.setdefault(name, []).append(change)
    tallies = (_tally(name, group) for name, group in groups.items())
    return tuple(sorted(tallies, key=lambda tally: (-tally.changes, tally.name)))


def _tally(name: str, changes: Sequence[Change]) -> VerdictTally:
    return VerdictTally(
        name=name, changes=len(changes), verdicts=dict(Counter(each.verdict for each in changes).most_common())
    )
