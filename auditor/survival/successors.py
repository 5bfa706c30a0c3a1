"""Which tests at head took each old test's place."""

from collections.abc import Callable, Iterable, Mapping, Set
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.survival.located_check import CarriedCheck, LocatedCheck, name_of
from auditor.survival.similarity import Tokens, production_code, similarity, tokens
from auditor.symbolic.normal_form import NormalForm
from auditor.syntax.words import words_in

SUCCESSOR_SIMILARITY = 0.55
_SHARED_SUCCESSOR_SIMILARITY = (1 + SUCCESSOR_SIMILARITY) / 2  # for a test that already succeeds another
_SHARED_WORDS = 0.6  # of the shorter test's


class Outcome:
    """What became of one test of the base."""

    def __init__(self, test: Test, form: NormalForm) -> None:
        self.test, self.form = test, form
        self.carried: list[CarriedCheck] = []
        self.lost: list[LocatedCheck] = []
        self.successors: list[str] = []  # the tests that took its place

    @property
    def has_a_stricter_check(self) -> bool:
        return any(old.claim != new.claim for old, new in self.carried)

    @property
    def keeps_an_assertion(self) -> bool:
        """Whether a surviving check says more than that the code runs."""
        return any(not old.is_bare_call for old, _ in self.carried)


class Lookalike(NamedTuple):
    score: float
    test: str


class Lookalikes:
    def __init__(self, forms: Mapping[str, NormalForm]) -> None:
        self._forms = forms
        self._tokens: dict[str, Tokens] = {}

    def closest(
        self, form: NormalForm, tests: Iterable[str], measure: Callable[[Tokens, Tokens], float] = similarity
    ) -> Lookalike:
        """Of the tests that share some production code with a form, the most alike."""
        own = tokens(form.terms)
        code = production_code(own) or own
        related = (test for test in tests if not code.isdisjoint(self._tokens_of(test)))
        scored = (Lookalike(measure(own, self._tokens_of(test)), test) for test in related)
        return max(scored, default=Lookalike(0, ""))

    def _tokens_of(self, test: str) -> Tokens:
        if test not in self._tokens:
            self._tokens[test] = tokens(self._forms[test].terms)
        return self._tokens[test]


def find_successors(outcomes: list[Outcome], kept: Set[str], added: list[str], lookalikes: Lookalikes) -> None:
    """`kept` are the ids that are still in use, and `added` those that are new."""
    new_ids = frozenset(added)
    for outcome in outcomes:
        itself = [outcome.test.id] if outcome.test.id in kept else []
        carriers = [new.test for old, new in outcome.carried if new.test in new_ids and not old.is_bare_call]
        outcome.successors = list(dict.fromkeys(itself + carriers))
    taken = {test for outcome in outcomes for test in outcome.successors}
    for outcome in outcomes:
        if not outcome.successors:
            free = [test for test in added if test not in taken]
            if successor := _likeliest(outcome, free, added, lookalikes):
                outcome.successors = [successor]
                taken.add(successor)


def namesakes(test: str, others: Iterable[str]) -> list[str]:
    ending = "::" + name_of(test)
    return [other for other in others if other.endswith(ending)]


def is_another_test(old: Test, successor: Test) -> bool:
    """A successor may share only its fixtures or one check. Then it can't be shown as an edit of the old test."""
    if name_of(old.id) == name_of(successor.id) or old.definition is None or successor.definition is None:
        return False
    before, after = (words_in(test.body) for test in (old.definition, successor.definition))
    return len(before & after) < _SHARED_WORDS * min(len(before), len(after))


def _likeliest(outcome: Outcome, free: list[str], added: list[str], lookalikes: Lookalikes) -> str | None:
    """The new test that is most plainly this one, moved or renamed, and edited."""
    if found := namesakes(outcome.test.id, free):
        return found[0]
    if not outcome.lost or not added:
        return None
    for candidates, floor in ((free, SUCCESSOR_SIMILARITY), (added, _SHARED_SUCCESSOR_SIMILARITY)):
        closest = lookalikes.closest(outcome.form, candidates)
        if closest.score >= floor:
            return closest.test
    return None
