"""What the runs recorded on the target say about each test."""

from datetime import datetime
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from auditor.git.repository import Repository
from auditor.records.freezes.runs import read_runs

STEADY_FAILURES = 3  # this many in a row is a broken test, however it behaved before

Diagnosis = Literal["clean", "flaky", "broken", "mended"]


class Result(NamedTuple):
    commit: str
    age: int  # the commit's distance from the target's tip
    recorded: datetime
    passed: bool


class TrackRecord:
    """One test's results, in the order in which they were recorded. A rerun that passed is a failure, then a pass."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results
        self.failures = [result for result in results if not result.passed]

    @property
    def runs(self) -> int:
        return len({result.recorded for result in self.results})

    @property
    def fail_rate(self) -> float:
        return len(self.failures) / self.runs if self.results else 0.0

    @property
    def first_seen(self) -> str | None:
        return max(self.failures, key=lambda result: result.age).commit if self.failures else None

    @property
    def diagnosis(self) -> Diagnosis:
        if not self.failures:
            return "clean"
        still_failing = len(list(takewhile(lambda result: not result.passed, reversed(self.results))))
        if still_failing >= STEADY_FAILURES:
            return "broken"
        passed_on = {result.commit for result in self.results if result.passed}
        spells = sum(not passed for passed, _ in groupby(result.passed for result in self.results))
        if spells > 1 or any(failure.commit in passed_on for failure in self.failures):
            return "flaky"
        # One spell of failures, on commits where it never passed, looks like a regression unless it was a single run.
        if still_failing:
            return "broken"
        return "flaky" if len(self.failures) == 1 else "mended"

    def clean_streak(self, since: datetime | None) -> int:
        """The runs in a row that passed at the first attempt, counting only those after `since`."""
        marks = [failure.recorded for failure in self.failures] + ([since] if since else [])
        start = max(marks, default=None)
        return sum(start is None or result.recorded > start for result in self.results)


def track_records(repo: Repository, target: str) -> dict[str, TrackRecord]:
    """A run on any other commit is left out: a failure there may be that patch's own bug."""
    runs = read_runs(repo)
    history = repo.answer("rev-list", "--topo-order", target).split() if runs else []
    ages = {commit: age for age, commit in enumerate(history)}
    results: dict[str, list[Result]] = {}
    for run in runs:
        if run.commit in ages:
            for passed, tests in ((False, run.failed + run.retried), (True, run.retried + run.passed)):
                result = Result(run.commit, ages[run.commit], run.recorded, passed)
                for test in tests:
                    results.setdefault(test, []).append(result)
    return {test: TrackRecord(found) for test, found in results.items()}
