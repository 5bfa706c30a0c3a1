"""Reasons not to call a check plainly gone. Finding no match for it proves less than finding a weaker one."""

import difflib
from collections.abc import Iterable, Sequence

from auditor.survival import mentions
from auditor.survival.check_index import CheckIndex
from auditor.survival.located_check import LocatedCheck
from auditor.survival.similarity import Tokens, production_code, share_found, tokens
from auditor.survival.subjects import subjects
from auditor.survival.successors import SUCCESSOR_SIMILARITY, Lookalikes, Outcome, namesakes
from auditor.survival.trees import walk_with_bodies
from auditor.symbolic.terms import CallTerm, External, Term
from auditor.syntax.tree import Constant, Str

_RELATED_SHARE = 0.2  # of a test's tokens
_CLOSE_SHARE = 0.6  # of a check's
_DISTINCTIVE_LENGTH = 5  # characters, from which two tests are unlikely to share a string by chance


class ReplacementFinder:
    def __init__(self, index: CheckIndex, fresh: Sequence[LocatedCheck], lookalikes: Lookalikes) -> None:
        """`fresh` are the checks at head that carry none of the base's."""
        self._index, self._fresh, self._lookalikes = index, fresh, lookalikes
        self._with_fresh_checks = dict.fromkeys(each.test for each in fresh)

    def is_reworked(self, outcome: Outcome) -> bool:
        """Whether a test checks or does anything new."""
        forms = [self._index.forms[test] for test in outcome.successors]
        old_steps = {step for run in outcome.form.runs for step in run.distinct_steps}
        return (
            any(test in self._with_fresh_checks for test in outcome.successors)
            or sum(len(form.checks) for form in forms) >= len(outcome.form.checks)
            or outcome.has_a_stricter_check
            or not all(run.distinct_steps <= old_steps for form in forms for run in form.runs)
        )

    def candidate_for_test(self, outcome: Outcome) -> str | None:
        """A test that may do a removed test's job: a new one on its code or in its file, or a close namesake."""
        test = outcome.test
        on_its_code = self._lookalikes.closest(outcome.form, self._with_fresh_checks, share_found)
        if on_its_code.score >= _RELATED_SHARE:
            return on_its_code.test
        if beside := [each for each in self._with_fresh_checks if each.startswith(f"{test.path}::")]:
            return max(beside, key=lambda each: difflib.SequenceMatcher(None, each, test.id).quick_ratio())
        namesake = self._lookalikes.closest(outcome.form, namesakes(test.id, self._index.forms))
        if namesake.score >= SUCCESSOR_SIMILARITY:
            return namesake.test
        return self._sharing_a_string(outcome, outcome.lost)

    def candidate_for_checks(self, outcome: Outcome, lost: Sequence[LocatedCheck], are_rows: bool) -> str | None:
        """A test with a new check that may be one of these in another form."""
        return self._sharing_a_string(outcome, lost) or self._on_the_same_code(lost[0], are_rows)

    def _on_the_same_code(self, old: LocatedCheck, is_row: bool) -> str | None:
        """A check that differs only in its literals is plainly about another input, unless it took over a row."""
        own = _without_literals(old)
        code = production_code(own)
        if not code:
            return None
        for new in self._fresh:
            other = _without_literals(new)
            is_related = not code.isdisjoint(other) and share_found(own, other) >= _CLOSE_SHARE
            if is_related and (own != other or is_row):
                return new.test
        return None

    def _sharing_a_string(self, outcome: Outcome, lost: Sequence[LocatedCheck]) -> str | None:
        """A test with a string that set these checks apart, as when they moved to another layer."""
        if not self._fresh:
            return None
        distinctive = _strings(lost) - _strings(old for old, _ in outcome.carried)
        if distinctive and outcome.test.definition and not outcome.keeps_an_assertion:
            # Any that the test doesn't spell out come from fixtures, which tests share.
            distinctive = distinctive.intersection(walk_with_bodies(mentions.code_of(outcome.test.definition)))
        if not distinctive:
            return None
        return next((new.test for new in self._fresh if not distinctive.isdisjoint(_strings([new]))), None)


def is_precaution(outcome: Outcome, lost: Sequence[LocatedCheck]) -> bool:
    """Whether checks only made sure of an object that a surviving check goes on to use."""
    used = {subject for _, new in outcome.carried for subject in list(subjects(new.claim))[1:]}
    return all(_object_of(old.claim) in used for old in lost)


def _object_of(claim: Term) -> Term:
    match claim:
        case CallTerm(function=External(name="hasattr" | "callable"), args=(checked, *_)):
            return checked
    return claim


def _without_literals(located: LocatedCheck) -> Tokens:
    return frozenset(token for token in tokens(located.claim) if not isinstance(token, Constant))


def _strings(checks: Iterable[LocatedCheck]) -> set[Str]:
    found = tokens(tuple(each.claim for each in checks))
    return {token for token in found if type(token) is Str and len(token.value) >= _DISTINCTIVE_LENGTH}
