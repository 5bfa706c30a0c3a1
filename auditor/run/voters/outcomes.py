"""What became of each test case in one pass over a suite."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.process.events import Finished, Points, Ran, Uncollected
from auditor.run.process.trial_server import TrialServer

BROKEN = ("timed out", "crashed", "errored", "failed")
WORST_FIRST = (*BROKEN, "not run", "xfailed", "skipped", "xpassed", "passed")


def worst(results: Iterable[Finished]) -> Finished:
    return min(results, key=lambda result: WORST_FIRST.index(result.outcome))


def file_of(test: str) -> str:
    return test.partition("::")[0]


class Executed:
    """Which points ran."""

    def __init__(self) -> None:
        self.by_actor: dict[str, Points] = {}
        self.on_import: set[str] = set()

    def note(self, event: Ran) -> None:
        if event.actor is None:
            self.on_import.update(event.points)
        else:
            self.by_actor.setdefault(event.actor, {}).update(event.points)


class PassedCase(Struct, frozen=True, kw_only=True):
    """A test's case, or a ledger's check, that passed and can be run again under a break."""

    case: str
    seconds: float
    points: Points
    server: TrialServer


class PassOutcomes:
    """Filled in by a pass, and only then read."""

    def __init__(self) -> None:
        self.cases: dict[str, Finished] = {}
        self.uncollected: dict[str, Finished] = {}  # by folder, file or class; "" is the repository
        self.selected: dict[str, None] = {}
        self.oversized: set[str] = set()  # tests that were left out for having too many cases
        self.trace = Executed()
        self.passed: dict[str, list[PassedCase]] = {}  # by test
        self.has_skips = False  # or expected failures
        self.cut_short = False  # tests kept hanging or ending the process, and the rest were not run

    def add(self, other: "PassOutcomes") -> None:
        """Take in a pass over other cases of the same tree."""
        self.cases |= other.cases
        self.uncollected |= other.uncollected
        self.selected |= other.selected

    @cached_property
    def by_test(self) -> dict[str, list[Finished]]:
        found: dict[str, list[Finished]] = {}
        for case in self.selected | self.cases:
            found.setdefault(plain_test_id(case), []).append(self.cases.get(case) or Finished(case, "not run"))
        return found

    @cached_property
    def _by_holder(self) -> dict[str, list[Finished]]:
        found: dict[str, list[Finished]] = {}
        for test, results in self.by_test.items():
            for holder in holders(test):
                found.setdefault(holder, []).extend(results)
        return found

    def of_test(self, test: str) -> list[Finished]:
        """Never empty: a test that was not collected has the reason."""
        if results := self.by_test.get(test) or self._by_holder.get(test):
            return results
        reason = self.why_uncollected(test)
        if reason is None:
            return [Finished(test, "not run", output="pytest did not collect it.")]
        return [Uncollected(test, reason.outcome, output=reason.output, cause=reason.cause)]

    def of_case(self, case: str) -> Finished:
        """A parameter's id may differ from tree to tree. Then the whole test answers for the case."""
        if case in self.cases:
            return self.cases[case]
        return overall(self.of_test(plain_test_id(case)))

    def executed_by(self, results: Iterable[Finished]) -> set[str]:
        return {point for result in results for point in self.trace.by_actor.get(result.id, ())}

    def with_cases_of(self, other: "PassOutcomes") -> "PassOutcomes":
        """These outcomes, with the tests that `other` ran in place of their own."""
        merged = PassOutcomes()
        merged.uncollected, merged.cut_short = self.uncollected, self.cut_short
        merged.selected = {case: None for case in self.selected if plain_test_id(case) not in other.by_test}
        merged.cases = {case: result for case, result in self.cases.items() if case in merged.selected} | other.cases
        merged.trace.by_actor = self.trace.by_actor | other.trace.by_actor
        merged.passed, merged.oversized = self.passed | other.passed, self.oversized
        return merged

    def why_uncollected(self, test: str) -> Finished | None:
        if test in self.by_test:
            return None
        return next(filter(None, map(self.uncollected.get, (test, *holders(test)))), None)


def overall(results: Collection[Finished]) -> Finished:
    """A test has passed if some case did, and every other was skipped or expected to fail."""
    if (found := worst(results)).outcome in (*BROKEN, "not run"):
        return found
    return next((result for result in results if result.outcome == "passed"), found)


def holders(test: str) -> Iterator[str]:
    """Its classes, its file and its folders, innermost first."""
    while test:
        test = test.rpartition("::" if "::" in test else "/")[0]
        yield test
