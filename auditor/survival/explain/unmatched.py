"""Checks whose claim is nowhere at head: replaced by another, or dropped."""

import heapq
from collections.abc import Iterable, Iterator, Sequence

from auditor.survival.conditions import is_about_environment
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.pairing import MAX_PAIRED, pair_up
from auditor.survival.following.supplies import is_fake
from auditor.survival.located_check import CarriedCheck, LocatedCheck
from auditor.survival.reasons import Doubt, Reason
from auditor.survival.similarity import most_like
from auditor.survival.subjects import subjects
from auditor.symbolic.queries import callee_name, subterms
from auditor.symbolic.terms import CompareTerm, IfTerm, Term
from auditor.symbolic.trace import Check
from auditor.syntax.nodes import ExprStatement
from auditor.syntax.words import words_in

_CLOSE = 0.8  # a similarity from which one check is taken for an edit of another
MAX_COMPARED = 12

_Rows = tuple[LocatedCheck, ...]  # the checks that one assertion makes, on each row and turn of a loop


def replaced_or_dropped(
    lost: Sequence[LocatedCheck],
    carried: Sequence[CarriedCheck],
    fresh: Sequence[LocatedCheck],
    elsewhere: Iterable[LocatedCheck],
) -> Iterator[Cause]:
    """`fresh` are the new checks in the test's successors, and `elsewhere` those in other tests."""
    old_assertions, new_assertions = _by_assertion(lost), _by_assertion(fresh)
    rewrites = _rewrites(old_assertions, new_assertions)
    nearby = _nearest(elsewhere, lost[0].test) if len(rewrites) < len(old_assertions) else []
    for position, checks in enumerate(old_assertions):
        old = checks[0]
        if rows := rewrites.get(position):
            claim = most_like(old.claim, [each.claim for each in rows[:MAX_COMPARED]])
            yield Cause(_what_changed(old.claim, claim), checks, old.claim, claim, match=rows[0])
        elif stand_in := _stand_in(old, fresh, nearby):
            yield Cause(Reason.REPLACED, checks, old.claim, stand_in.claim, match=stand_in)
        elif kept := [pair for pair in carried if pair.old.check.site.route == old.check.site.route]:
            yield _partly_kept(checks, kept)
        else:
            yield Cause(Reason.DROPPED, checks, old.claim, doubt=_doubt_about_dropping(old.check), is_absence=True)


def _by_assertion(checks: Sequence[LocatedCheck]) -> list[_Rows]:
    found: dict[object, list[LocatedCheck]] = {}
    for each in checks:
        operator = each.claim.op if type(each.claim) is CompareTerm else None  # One statement can make several claims.
        found.setdefault((each.test, each.check.site.route, operator), []).append(each)
    return list(map(tuple, found.values()))


def _rewrites(old: list[_Rows], new: list[_Rows]) -> dict[int, _Rows]:
    """The new assertion that each old one most likely became, by the old one's position."""
    if len(old) == len(new) == 1:
        return dict(enumerate(new))
    partners = pair_up([first for first, *_ in old], [first for first, *_ in new])
    return {position: new[partner.position] for position, partner in partners.items()}


def _nearest(checks: Iterable[LocatedCheck], test: str) -> list[LocatedCheck]:
    """As many as can be compared, starting with those in the test's own file."""
    path, _, _ = test.partition("::")
    return heapq.nsmallest(MAX_PAIRED, checks, key=lambda each: not each.test.startswith(path))


def _what_changed(old: Term, new: Term) -> Reason:
    if type(old) is not CompareTerm or type(new) is not CompareTerm or old.op != new.op:
        return Reason.OTHER_CLAIM
    same_subject, same_value = old.left == new.left, old.right == new.right
    if old.op in ("in", "not in"):
        same_subject, same_value = same_value, same_subject
    if same_subject:  # A fake differs as soon as its class is edited.
        return Reason.OTHER_SUBJECT if is_fake(old.right) and is_fake(new.right) else Reason.OTHER_VALUE
    return Reason.OTHER_SUBJECT if same_value else Reason.OTHER_CLAIM


def _stand_in(
    old: LocatedCheck, fresh: Sequence[LocatedCheck], elsewhere: Sequence[LocatedCheck]
) -> LocatedCheck | None:
    """A new check of a whole value of which this one checked a part, or one elsewhere that is much like it."""
    own = set(subjects(old.claim))
    for new in fresh:
        if type(new.claim) is CompareTerm and new.claim.op == "==" and new.claim.left in own:
            return new
    for partner in pair_up([old], elsewhere).values():
        if partner.score >= _CLOSE:
            return elsewhere[partner.position]
    return None


def _partly_kept(checks: _Rows, kept: Sequence[CarriedCheck]) -> Cause:
    """What is left of an assertion: the other claims that it made on this row, or the same one on other rows."""
    old = checks[0]
    rest = next((new for was, new in kept if was.run is old.run and was.check.position == old.check.position), None)
    if rest and rest.check.site.statement != old.check.site.statement:
        return Cause(Reason.LOOSER, checks, old.claim, rest.claim, match=rest, is_absence=True)
    return Cause(Reason.FEWER_INPUTS, checks, old.claim, is_absence=True)


def _doubt_about_dropping(check: Check) -> Doubt | None:
    if _is_check_by_name_alone(check):
        return Doubt.NO_ASSERTION
    conditions = [guard.term for guard in check.guards if guard.kind == "if"]
    conditions += [term.test for term in subterms(check.claim) if type(term) is IfTerm]
    if any(map(is_about_environment, conditions)):
        return Doubt.PLAUSIBLE_CONDITION  # It may have gone with support for a platform or version.
    return None


def _is_check_by_name_alone(check: Check) -> bool:
    """As a bare call such as `validate(x)` is."""
    name, statement = callee_name(check.claim), check.site.statement
    if not name or "assert" in name or "match_line" in name:
        return False
    return type(statement) is ExprStatement and name in words_in(statement)
