"""Which tests at head took each old test's place."""

from collections.abc import Callable, Iterable, Mapping, Set

from auditor.collect.collector import Test
from auditor.survival import term_diff
from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.normal_form import NormalForm
from auditor.syntax.nodes import Node

SUCCESSOR_LIKENESS = 0.55

Measure = Callable[[frozenset[Node], frozenset[Node]], float]


class Outcome:
    """What became of one test of the base."""

    def __init__(self, test: Test, form: NormalForm) -> None:
        self.test, self.form = test, form
        self.carried: list[tuple[LocatedCheck, LocatedCheck]] = []
        self.lost: list[LocatedCheck] = []
        self.successors: list[str] = []  # the tests that took its place

    @property
    def has_a_stricter_check(self) -> bool:
        return any(old.check.claim != new.check.claim for old, new in self.carried)

    @property
    def keeps_an_assertion(self) -> bool:
        """Whether a surviving check says more than that the code runs."""
        return any(old.check.claim[0] != "runs" for old, _ in self.carried)


class Lookalikes:
    def __init__(self, forms: Mapping[str, NormalForm]) -> None:
        self._forms = forms
        self._tokens: dict[str, frozenset[Node]] = {}

    def closest(
        self, form: NormalForm, tests: Iterable[str], measure: Measure = term_diff.similarity
    ) -> tuple[float, str]:
        """Of the tests that share some production code with a form, the most alike, and how much."""
        own = term_diff.tokens(form.terms)
        code = {token for token in own if token[0] == "ref"} or own
        related = (test for test in tests if not code.isdisjoint(self._tokens_of(test)))
        return max(((measure(own, self._tokens_of(test)), test) for test in related), default=(0, ""))

    def _tokens_of(self, test: str) -> frozenset[Node]:
        if test not in self._tokens:
            self._tokens[test] = term_diff.tokens(self._forms[test].terms)
        return self._tokens[test]


def find_successors(outcomes: list[Outcome], kept: Set[str], born: list[str], lookalikes: Lookalikes) -> None:
    """`kept` are the ids that are still in use, and `born` those that are new."""
    is_born = frozenset(born).__contains__
    for outcome in outcomes:
        carriers = [new.test for old, new in outcome.carried if is_born(new.test) and old.check.claim[0] != "runs"]
        own = [outcome.test.id] if outcome.test.id in kept else []
        outcome.successors = list(dict.fromkeys(own + carriers))
    taken = {test for outcome in outcomes for test in outcome.successors}
    for outcome in outcomes:
        if not outcome.successors:
            outcome.successors = _likeliest(outcome, [test for test in born if test not in taken], born, lookalikes)
            taken.update(outcome.successors)


def namesakes(test: str, others: Iterable[str]) -> list[str]:
    name = "::" + test.rpartition("::")[2]
    return [other for other in others if other.endswith(name)]


def _likeliest(outcome: Outcome, free: list[str], born: list[str], lookalikes: Lookalikes) -> list[str]:
    """The new test that is most plainly this one, renamed and edited."""
    if found := namesakes(outcome.test.id, free):
        return found[:1]
    if not outcome.lost or not born:
        return []
    for candidates, floor in ((free, SUCCESSOR_LIKENESS), (born, (1 + SUCCESSOR_LIKENESS) / 2)):
        score, best = lookalikes.closest(outcome.form, candidates)
        if score >= floor:
            return [best]
    return []
