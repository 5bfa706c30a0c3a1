"""What became of each test case in one pass over a suite."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.process.events import Finished, Ran, Uncollected, Unmeasured

BROKEN = ("timed out", "crashed", "errored", "failed")
WORST_FIRST = (*BROKEN, "not run", "xfailed", "skipped", "xpassed", "passed")


def worst(results: Iterable[Finished]) -> Finished:
    return min(results, key=lambda result: WORST_FIRST.index(result.outcome))


def file_of(test: str) -> str:
    return test.partition("::")[0]


class Executed:
    """Which changed functions ran, by their numbers."""

    def __init__(self) -> None:
        self.by_actor: dict[str, set[int]] = {}
        self.unattributed: set[int] = set()  # they ran on import, or where the agent could not see

    def note(self, event: Ran | Unmeasured) -> None:
        if isinstance(event, Ran) and event.actor is not None:
            self.by_actor.setdefault(event.actor, set()).update(event.symbols)
        else:
            self.unattributed.update(event.symbols)


class PassOutcomes:
    """Filled in by a pass, and only then read."""

    def __init__(self) -> None:
        self.cases: dict[str, Finished] = {}
        self.uncollected: dict[str, Finished] = {}  # by folder, file or class; "" is the repository
        self.selected: dict[str, None] = {}
        self.trace = Executed()
        self.cut_short = False  # tests kept hanging or ending the process, and the rest were not run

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

    def executed_by(self, results: Iterable[Finished]) -> set[int]:
        return {number for result in results for number in self.trace.by_actor.get(result.id, ())}

    def with_cases_of(self, other: "PassOutcomes") -> "PassOutcomes":
        """These outcomes, with the tests that `other` ran in place of their own."""
        merged = PassOutcomes()
        merged.uncollected, merged.cut_short = self.uncollected, self.cut_short
        merged.selected = {case: None for case in self.selected if plain_test_id(case) not in other.by_test}
        merged.cases = {case: result for case, result in self.cases.items() if case in merged.selected} | other.cases
        merged.trace.by_actor = self.trace.by_actor | other.trace.by_actor
        merged.trace.unattributed = self.trace.unattributed | other.trace.unattributed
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
