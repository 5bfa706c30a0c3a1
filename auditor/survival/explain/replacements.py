"""Reasons not to call a check plainly gone. Finding no match for it proves less than finding a weaker one."""

import difflib
from collections.abc import Iterable, Sequence

from auditor.survival import mentions, term_diff
from auditor.survival.check_index import CheckIndex
from auditor.survival.implication import spine
from auditor.survival.located_check import LocatedCheck
from auditor.survival.successors import SUCCESSOR_LIKENESS, Lookalikes, Outcome, namesakes
from auditor.symbolic.terms import library_call
from auditor.syntax.nodes import LITERALS, Node, pack

_RELATED_SHARE = 0.2  # of a test's tokens
_CLOSE_SHARE = 0.6  # of a check's
_TELLING_LENGTH = 5  # characters, from which two tests are unlikely to share a string by chance


class ReplacementFinder:
    def __init__(self, pool: CheckIndex, fresh: Sequence[LocatedCheck], lookalikes: Lookalikes) -> None:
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
            or outcome.has_a_stricter_check
            or not all(known.issuperset(run.distinct_steps) for form in forms for run in form.runs)
        )

    def heir_to_test(self, outcome: Outcome) -> str | None:
        """One that may do a removed test's job: a new one beside it or on its code, or a close namesake."""
        score, test = self._lookalikes.closest(outcome.form, self._with_fresh_checks, _share_found)
        if score >= _RELATED_SHARE:
            return test
        if beside := [each for each in self._with_fresh_checks if each.startswith(f"{outcome.test.path}::")]:
            return max(beside, key=lambda each: difflib.SequenceMatcher(None, each, outcome.test.id).quick_ratio())
        score, test = self._lookalikes.closest(outcome.form, namesakes(outcome.test.id, self._pool.forms))
        return test if score >= SUCCESSOR_LIKENESS else self._sharing_a_string(outcome, outcome.lost)

    def heir_to_checks(self, outcome: Outcome, lost: Sequence[LocatedCheck], are_rows: bool) -> str | None:
        """A test with a new check that may be one of these in another form."""
        return self._sharing_a_string(outcome, lost) or self._on_the_same_code(lost[0], are_rows)

    def _on_the_same_code(self, old: LocatedCheck, is_row: bool) -> str | None:
        """A check that differs only in its literals is plainly about another input, unless it took over a row."""
        own = _code_in(old)
        for new in self._fresh if any(token[0] == "ref" for token in own) else ():
            other = _code_in(new)
            is_related = any(token[0] == "ref" for token in own & other) and _share_found(own, other) >= _CLOSE_SHARE
            if is_related and (own != other or is_row):
                return new.test
        return None

    def _sharing_a_string(self, outcome: Outcome, lost: Sequence[LocatedCheck]) -> str | None:
        """One that set these checks apart, as when they moved to another layer."""
        telling = _strings(lost) - _strings(old for old, _ in outcome.carried) if self._fresh else set()
        if telling and outcome.test.definition and not outcome.keeps_an_assertion:
            written = mentions.packed(outcome.test.definition)  # The others come from fixtures, which tests share.
            telling = {token for token in telling if pack(token) in written}
        return next((each.test for each in self._fresh if telling and not telling.isdisjoint(_strings([each]))), None)


def _share_found(own: frozenset[Node], other: frozenset[Node]) -> float:
    """Unlike likeness, this stays high where one test takes in many."""
    return len(own & other) / len(own) if own else 0


def is_precaution(outcome: Outcome, lost: Sequence[LocatedCheck]) -> bool:
    """Whether checks only made sure of an object that a surviving check goes on to use."""
    used = {subject for _, new in outcome.carried for subject in list(spine(new.check.claim))[1:]}
    return all(_object_of(each.check.claim) in used for each in lost)


def _object_of(claim: Node) -> Node | None:
    return claim[2][0] if library_call(claim) in ("hasattr", "callable") and claim[2] else claim


def _code_in(held: LocatedCheck) -> frozenset[Node]:
    return frozenset(token for token in term_diff.tokens(held.check.claim) if token[0] not in LITERALS)


def _strings(checks: Iterable[LocatedCheck]) -> set[Node]:
    tokens = term_diff.tokens(tuple(each.check.claim for each in checks))
    return {token for token in tokens if token[0] == "str" and len(token[1]) >= _TELLING_LENGTH}
