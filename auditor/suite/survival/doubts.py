"""Reasons not to call a check plainly gone. Finding no match for it proves less than finding a weaker one."""

from collections.abc import Iterable, Sequence

from auditor.source.nodes import Node, pack
from auditor.suite.survival import contrast, mentions
from auditor.suite.survival.held import Held
from auditor.suite.survival.pool import Pool
from auditor.suite.survival.successors import SUCCESSOR_LIKENESS, Lookalikes, Outcome, namesakes

_RELATED_SHARE = 0.2
_TELLING_LENGTH = 5  # characters, from which two tests are unlikely to share a string by chance


class Doubts:
    def __init__(self, pool: Pool, fresh: Sequence[Held], lookalikes: Lookalikes) -> None:
        """`fresh` are the checks at head that carry none of the base's."""
        self._pool, self._fresh, self._lookalikes = pool, fresh, lookalikes
        self._with_fresh_checks = dict.fromkeys(each.test for each in fresh)

    def is_reworked(self, outcome: Outcome) -> bool:
        """Whether a test checks or does anything new."""
        forms = [self._pool.forms[test] for test in outcome.successors]
        known = {step for run in outcome.form.runs for step in run.distinct_steps}
        return (
            any(test in self._with_fresh_checks for test in outcome.successors)
            or sum(len(form.checks) for form in forms) >= len(outcome.form.checks)
            or any(old.check.claim != new.check.claim for old, new in outcome.carried)
            or not all(known.issuperset(run.distinct_steps) for form in forms for run in form.runs)
        )

    def heir_to_test(self, outcome: Outcome) -> str | None:
        """A test that may do the job of one that was removed: a new one on the same code, or a close namesake."""
        score, test = self._lookalikes.closest(outcome.form, self._with_fresh_checks, _share_found)
        if score >= _RELATED_SHARE:
            return test
        score, test = self._lookalikes.closest(outcome.form, namesakes(outcome.test.id, self._pool.forms))
        return test if score >= SUCCESSOR_LIKENESS else self.heir_to_checks(outcome, outcome.lost)

    def heir_to_checks(self, outcome: Outcome, lost: Sequence[Held]) -> str | None:
        """A test with a new check on a string that set these checks apart, as when they moved to another layer."""
        telling = _strings(lost) - _strings(old for old, _ in outcome.carried) if self._fresh else set()
        if telling and outcome.test.definition and not any(old.check.claim[0] != "runs" for old, _ in outcome.carried):
            written = mentions.packed(outcome.test.definition)  # The others come from fixtures, which tests share.
            telling = {token for token in telling if pack(token) in written}
        return next((each.test for each in self._fresh if telling and not telling.isdisjoint(_strings([each]))), None)


def _share_found(own: frozenset[Node], other: frozenset[Node]) -> float:
    """Unlike likeness, this stays high where one test takes in many."""
    return len(own & other) / len(own) if own else 0


def _strings(checks: Iterable[Held]) -> set[Node]:
    tokens = contrast.tokens(tuple(each.check.claim for each in checks))
    return {token for token in tokens if token[0] == "str" and len(token[1]) >= _TELLING_LENGTH}
