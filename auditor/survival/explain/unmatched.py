"""Checks whose claim is nowhere at head: replaced by another, or dropped."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from weakref import WeakKeyDictionary

from auditor.survival import term_diff
from auditor.survival.conditions import is_about_environment
from auditor.survival.explain.cause import FEWER_INPUTS, LOOSER, Carried, Cause
from auditor.survival.implication import spine
from auditor.survival.located_check import LocatedCheck
from auditor.survival.term_diff import most_like
from auditor.symbolic.normal_form import CaseTrace
from auditor.symbolic.terms import callee_name, subterms
from auditor.symbolic.trace import Check
from auditor.syntax.nodes import Node, walk

_CLOSE = 0.8  # a likeness from which one check is taken for an edit of another
_MAX_PAIRED = 300
MAX_COMPARED = 12
_VIEWS: WeakKeyDictionary[CaseTrace, dict[int, tuple[frozenset[Node], frozenset[Node]]]] = WeakKeyDictionary()


def replaced_or_dropped(
    lost: Sequence[LocatedCheck], carried: Carried, fresh: Sequence[LocatedCheck], elsewhere: Iterable[LocatedCheck]
) -> Iterator[Cause]:
    old_sites, new_sites = _by_site(lost), _by_site(fresh)
    is_plain = len(old_sites) == len(new_sites) == 1
    pairs = {0: (0, 1.0)} if is_plain else _pair([each[0] for each in old_sites], [each[0] for each in new_sites])
    path = lost[0].test.partition("::")[0] if len(pairs) < len(old_sites) else None
    nearby = heapq.nsmallest(_MAX_PAIRED, elsewhere, key=lambda each: not each.test.startswith(path)) if path else []
    for at, group in enumerate(old_sites):
        old, checks = group[0].check, tuple(group)
        if at in pairs:
            rows = new_sites[pairs[at][0]]
            new = most_like(old.claim, [each.check.claim for each in rows[:MAX_COMPARED]])
            yield Cause("rewritten", _what_changed(old.claim, new), old.claim, new, False, checks, rows[0])
        elif stand_in := _stand_in(group[0], fresh, nearby):
            yield Cause(
                "rewritten", "has a check that was replaced", old.claim, stand_in.check.claim, False, checks, stand_in
            )
        elif kept := [pair for pair in carried if pair[0].check.site.route == old.site.route]:
            yield _partly_kept(checks, kept)
        else:
            is_sure = _is_assertion(group[0]) and not _depends_on_environment(old)
            yield Cause("weakened", "no longer makes a check", old.claim, None, is_sure, checks, is_absence=True)


def _partly_kept(checks: tuple[LocatedCheck, ...], kept: Carried) -> Cause:
    """What is left of an assertion: the other claims that it made on this row, or the same one on other rows."""
    old = checks[0]
    rest = next((new for was, new in kept if was.run is old.run and was.check.position == old.check.position), None)
    if rest and rest.check.site.statement != old.check.site.statement:
        return Cause("weakened", LOOSER, old.check.claim, rest.check.claim, True, checks, rest, is_absence=True)
    return Cause("weakened", FEWER_INPUTS, old.check.claim, None, True, checks, is_absence=True)


def _stand_in(
    old: LocatedCheck, fresh: Sequence[LocatedCheck], elsewhere: Sequence[LocatedCheck]
) -> LocatedCheck | None:
    """A new check that takes in this one's subject, or is much like it."""
    subjects = set(spine(old.check.claim))
    if whole := next((each for each in fresh if _may_absorb(each.check.claim, subjects)), None):
        return whole
    moved = _pair([old], elsewhere).get(0)
    return elsewhere[moved[0]] if moved and moved[1] >= _CLOSE else None


def _depends_on_environment(check: Check) -> bool:
    """Such a check may have gone with support for a platform or version."""
    conditions = [guard.term for guard in check.guards if guard.kind == "if"]
    conditions += [term[1] for term in subterms(check.claim) if term[0] == "ifexp"]
    return any(map(is_about_environment, conditions))


def _is_assertion(held: LocatedCheck) -> bool:
    """False for a bare call that we took for a check by its name alone, such as `validate(x)`."""
    statement = held.check.site.statement
    name = callee_name(held.check.claim)
    is_bare = statement is not None and statement[0] == "expr" and any(node[-1] == name for node in walk(statement))
    return not (name and is_bare) or "assert" in name or "match_line" in name


def _may_absorb(claim: Node, subjects: set[Node]) -> bool:
    """Whether a new check of a whole value may take in an old check of a part."""
    return claim[:2] == ("compare", "==") and claim[2] in subjects


def _what_changed(old: Node, new: Node) -> str:
    if old[0] == new[0] == "compare" and old[1] == new[1]:
        subject, expected = (3, 2) if old[1] in ("in", "not in") else (2, 3)
        if old[subject] == new[subject]:
            return "expects a different value"
        if old[expected] == new[expected]:
            return "checks a different call, input or helper"
    return "has a check that was rewritten"


def _by_site(checks: Sequence[LocatedCheck]) -> list[list[LocatedCheck]]:
    sites: dict[object, list[LocatedCheck]] = {}
    for held in checks:
        # One assertion can make several claims.
        sites.setdefault(
            (held.test, held.check.site.route, held.check.claim[0] != "compare" or held.check.claim[1]), []
        ).append(held)
    return list(sites.values())


def _pair(old: Sequence[LocatedCheck], new: Sequence[LocatedCheck]) -> dict[int, tuple[int, float]]:
    """Each old check's likeliest replacement, and how alike they are. No replacement is used twice."""
    if not old or not new or len(old) * len(new) > _MAX_PAIRED**2:
        return {at: (at, 0.0) for at in range(min(len(old), len(new)))}
    views = [[_view(each) for each in side] for side in (old, new)]
    scores = [
        (sum(map(term_diff.similarity, first, second)) / 2, -i, -j)
        for i, first in enumerate(views[0])
        for j, second in enumerate(views[1])
    ]
    pairs: dict[int, tuple[int, float]] = {}
    taken = set()
    for score, i, j in sorted(scores, reverse=True):
        if -i not in pairs and j not in taken:
            pairs[-i] = -j, score
            taken.add(j)
    return pairs


def _view(held: LocatedCheck) -> tuple[frozenset[Node], frozenset[Node]]:
    """What likeness is judged by. One check may be compared with many others."""
    views = _VIEWS.setdefault(held.run, {})
    if id(held.check) not in views:
        views[id(held.check)] = term_diff.outline(held.check.claim), term_diff.tokens(held.check.claim)
    return views[id(held.check)]
