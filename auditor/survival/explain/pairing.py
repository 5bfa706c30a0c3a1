"""Pair lost checks with the new checks that are most like them."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from auditor.survival.located_check import LocatedCheck
from auditor.survival.similarity import Tokens, outer_tokens, similarity, tokens
from auditor.symbolic.normal_form import CaseTrace

MAX_PAIRED = 300  # checks on each side


class Partner(NamedTuple):
    position: int  # among the new checks
    score: float


class _Features(NamedTuple):
    outer: Tokens
    whole: Tokens


_FEATURES: WeakKeyDictionary[CaseTrace, dict[int, _Features]] = WeakKeyDictionary()  # by the id of a check


def pair_up(old: Sequence[LocatedCheck], new: Sequence[LocatedCheck]) -> dict[int, Partner]:
    """Each old check's likeliest replacement, by the old one's position. No replacement is used twice."""
    if not old or not new or len(old) * len(new) > MAX_PAIRED**2:
        return {position: Partner(position, 0.0) for position in range(min(len(old), len(new)))}
    old_features, new_features = list(map(_features, old)), list(map(_features, new))
    best_first = sorted(
        (-_score(first, second), old_position, new_position)
        for old_position, first in enumerate(old_features)
        for new_position, second in enumerate(new_features)
    )
    partners: dict[int, Partner] = {}
    taken = set()
    for negated_score, old_position, new_position in best_first:
        if old_position not in partners and new_position not in taken:
            partners[old_position] = Partner(new_position, -negated_score)
            taken.add(new_position)
    return partners


def _score(first: _Features, second: _Features) -> float:
    return (similarity(first.outer, second.outer) + similarity(first.whole, second.whole)) / 2


def _features(located: LocatedCheck) -> _Features:
    """One check may be compared with many others, so these are kept."""
    known = _FEATURES.setdefault(located.run, {})
    if id(located.check) not in known:
        known[id(located.check)] = _Features(outer_tokens(located.claim), tokens(located.claim))
    return known[id(located.check)]
