"""What a rule is given: a patch, what a run of it showed, and who votes on it."""

from collections.abc import Set
from functools import cached_property

from auditor.engine.buckets import Standings
from auditor.engine.evidence.finder import EvidenceFinder
from auditor.engine.evidence.votes import Votes
from auditor.engine.patch import Patch
from auditor.engine.properties import Property
from auditor.engine.result import TestRow
from auditor.engine.run_results import RunResults
from auditor.lazy_set import LazySet
from auditor.project.symbol import Symbol


class Audit:
    """Every answer that a run can change is here, and every other is on `patch`."""

    def __init__(self, patch: Patch, run: RunResults | None = None) -> None:
        self.patch = patch
        self.run = run  # None under `check`
        self._standings = Standings(patch, run)
        self.votes = Votes(patch, run, self._standings)
        self.evidence = EvidenceFinder(patch, run, self.votes)

    def standing(self, test_id: str) -> TestRow:
        """A test's bucket, and whether it votes."""
        return self._standings.of(test_id)

    def reaching(self, symbol: Symbol) -> Set[str]:
        """The tests that reach a symbol, whether or not they vote. Under `verify`, those that executed it."""
        return self.evidence.reaching(symbol)

    @cached_property
    def reaching_change(self) -> Set[str]:
        """The tests that reach any symbol that the patch adds or edits."""
        reaching = [self.reaching(each.symbol) for each in self.patch.symbols if each.change != "deleted"]
        return LazySet(lambda test: any(test in each for each in reaching), lambda: set[str]().union(*reaching))

    def is_judged_by(self, prop: Property) -> bool:
        """Whether a property's tests or check reach anything that the patch changed."""
        if not self.reaching_change.isdisjoint(prop.tests):
            return True
        if prop.check is None or not self.patch.symbols:
            return False
        reached = self.patch.reach.reached_from([prop.check])
        return any(each.symbol in reached for each in self.patch.symbols)
