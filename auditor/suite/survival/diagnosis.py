"""Say why a check can't be shown to survive. An error has to be a true statement, so doubt makes a warning."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from auditor.source.nodes import TRUE, Node, pack, walk
from auditor.suite.checks.effects import callee_name
from auditor.suite.checks.form import Run
from auditor.suite.checks.terms import call, display, last_name, library_call, negate, subterms, truth
from auditor.suite.checks.trace import DEFERRED, Guard
from auditor.suite.survival import contrast
from auditor.suite.survival.conditions import added_guards, is_about_environment, is_narrowing
from auditor.suite.survival.held import Held, setup_difference
from auditor.suite.survival.implication import implies, spine
from auditor.suite.survival.model import LossKind
from auditor.suite.survival.pool import Pool

_LOOSER = "has a check that is now looser"
CONDITIONAL = "has a check that now runs only"
FEWER_INPUTS = "now runs a check on fewer inputs"
_CLOSE = 0.8  # a likeness from which one check is taken for an edit of another
_MAX_PAIRED = 300
_MAX_COMPARED = 12
_VIEWS: WeakKeyDictionary[Run, dict[int, tuple[frozenset[Node], frozenset[Node]]]] = WeakKeyDictionary()
_BY_URGENCY = ("rerun", "skip", "empty", "xfail", "tolerant", "swallowed", "deferred", "if", "over", "drawn", "setting")

Carried = Sequence[tuple[Held, Held]]  # checks of the base, each with the one at head that carries it


class Cause(NamedTuple):
    kind: LossKind
    detail: str
    old: Node | None
    new: Node | None
    certain: bool
    checks: tuple[Held, ...]
    match: Held | None = None  # what stands at head in place of the first of `checks`
    is_absence: bool = False  # nothing was found for these checks, which proves less than finding a weaker one
    condition: Node | None = None  # the new one that they stand behind


def diagnose(
    pool: Pool,
    lost: Sequence[Held],
    carried: Carried,
    successors: Sequence[str],
    elsewhere: Iterable[Held],
) -> list[Cause]:
    """`successors` are the tests that took this one's place. `elsewhere` are the patch's other new checks."""
    fresh = pool.unused(successors)
    fresh_ids = {id(each.check) for each in fresh}
    checks = [check for test in successors for run in pool.forms[test].runs for check in run.checks]
    for guard in (Guard("skip"), Guard("empty"), Guard("xfail")) if lost and checks else ():
        if guard not in lost[0].check.guards and all(guard in check.guards for check in checks):
            flaky = [each for each in checks[0].guards if each.kind == "rerun"]
            return [guard_cause(lost[0], [guard, *flaky])._replace(checks=tuple(lost))]
    causes, unexplained = [], []
    for old in lost:
        if cause := _same_claim(pool, old, successors) or _loosened(pool, old, successors, fresh_ids):
            causes.append(cause[0])
            fresh_ids.discard(id(cause[1].check))
        else:
            unexplained.append(old)
    fresh = [each for each in fresh if id(each.check) in fresh_ids]
    return causes + list(_replaced_or_dropped(unexplained, carried, fresh, elsewhere))


def guard_cause(old: Held, guards: list[Guard]) -> Cause:
    guard = min(guards, key=lambda each: (_BY_URGENCY.index(each.kind), pack(each.term)))
    cause = _of_guard(old, guard)
    return cause if cause.new else cause._replace(condition=guard.term)


def _of_guard(old: Held, guard: Guard) -> Cause:
    when = "" if guard.term == TRUE else f" when {display(guard.term)}"
    is_sure = is_narrowing(old.check.guards, guard)
    is_plausible = is_about_environment(guard.term)
    if guard.kind == "rerun":
        return Cause("rerun", "is now treated as flaky, so one failure no longer counts", None, None, True, (old,))
    if guard.kind in ("skip", "empty", "xfail", "tolerant"):
        was_so = any(each.kind == guard.kind for each in old.check.guards) and not is_sure
        detail = _DISABLING[guard.kind] + when + (", which is not its old condition" if was_so else "")
        return Cause("disabled", detail, old.check.claim, None, is_sure and not is_plausible, (old,))
    if guard.kind in ("drawn", "setting", "over"):
        rivals = [each.term for each in old.check.guards if each.kind == guard.kind]
        rival = next(
            (each for each in sorted(rivals, key=repr) if guard.kind == "over" or each[1] == guard.term[1]), None
        )
        terms = [_shown_domain(guard.kind, each) if each else None for each in (rival, guard.term)]
        if is_sure and (rival or guard.kind == "setting"):
            return Cause(
                "weakened", "now runs on fewer inputs, or under a looser setting", terms[0], terms[1], True, (old,)
            )
        return Cause("rewritten", "now runs on other inputs", terms[0], terms[1], False, (old,))
    detail = {
        "swallowed": "now catches the failure of a check"
        if guard.term == TRUE
        else "now ignores an exception in a check",
        "deferred": "has a check that now runs only if other code calls it, or doesn't raise first",
        "if": CONDITIONAL + when,
    }[guard.kind]
    # In a callback, a new condition may well hold whenever the callback used to be called.
    is_sure = is_sure and not is_plausible and DEFERRED not in (guard, *old.check.guards)
    return Cause("weakened", detail, old.check.claim, None, is_sure, (old,))


_DISABLING = {
    "skip": "is now skipped",
    "empty": "now has no rows to run on",
    "xfail": "is now expected to fail",
    "tolerant": "is now expected to fail, and no longer strictly",
}


def _shown_domain(kind: str, term: Node) -> Node:
    return term[2] if kind == "drawn" else ("kw", term[1][1], term[2]) if kind == "setting" else term


def _same_claim(pool: Pool, old: Held, successors: Sequence[str]) -> tuple[Cause, Held] | None:
    """The claim is still made, but under a new condition or after other set-up."""
    candidates = pool.at_least(old, successors)
    # Rows that differ only in their set-up share a claim, and one that is spoken for says nothing about this one.
    candidates = [new for new in candidates if id(new.check) not in pool.used or old.check.claim[0] == "runs"]
    if not candidates:
        return None
    differences = [(setup_difference(old, new), new) for new in candidates[:_MAX_COMPARED]]
    (gone, added), new = min(differences, key=lambda each: len(each[0][0]) + len(each[0][1]))
    if guards := added_guards(old.check.guards, new.check.guards):
        return guard_cause(old, guards)._replace(match=new), new
    return setup_cause(old, gone, added), new


def setup_cause(old: Held, gone: list[Node], added: list[Node]) -> Cause:
    called = [term[1] for term in spine(old.check.claim) if term[0] == "call"]
    for step in added:
        is_new_patch = step[0] == "patch" and not any(each[:2] == step[:2] for each in gone)
        if is_new_patch and any(_replaces(step[1], function) for function in called):
            return Cause("weakened", "now mocks the code that it checks", None, step, True, (old,))
    if gone and added:
        return Cause("rewritten", "is set up differently", gone[0], most_like(gone[0], added), False, (old,))
    detail = (
        "has a check that no longer rests on a set-up step" if gone else "has a new set-up step before an old check"
    )
    return Cause("rewritten", detail, next(iter(gone), None), next(iter(added), None), False, (old,))


def _replaces(target: Node, function: Node) -> bool:
    if target == function:
        return bool(function[0] != "ext")
    is_method = target[0] == "ref" and function[0] == "attr" and last_name(target) == function[2]
    return is_method and ("ref", target[1], target[2].rpartition(".")[0]) in subterms(function)


def _loosened(pool: Pool, old: Held, successors: Sequence[str], fresh_ids: set[int]) -> tuple[Cause, Held] | None:
    claim = old.check.claim
    related = [new for new in pool.about(old, successors) if id(new.check) in fresh_ids]
    looser = [new for new in related if implies(claim, new.check.claim, pool.project)]
    if claim[0] in ("raises", "warns"):
        looser = [new for new in looser if new.check.claim[3] == claim[3]]
    # A new value for the same subject makes this a rewrite, whatever looser checks came with it.
    is_restated = any(new not in looser and new.check.claim[:3] == claim[:3] for new in related)
    if not looser or is_restated:
        return None
    # Other rows make the same assertion about the same subject, and can't stand in for this one.
    rivals = [new for new in related if new not in looser and new.check.site != looser[0].check.site]
    is_sure = not rivals and not _is_idiom(claim, looser[0].check.claim)
    new = looser[0]
    return Cause("weakened", _LOOSER, claim, new.check.claim, is_sure, (old,), new), new


def _is_idiom(old: Node, new: Node) -> bool:
    """A rewrite that linters ask for, or that is only looser for a type that the subject is unlikely to have."""
    if old[0] != "compare":
        return False
    _, op, subject, expected = old
    if new in (subject, negate(subject)):  # `== True`, `== ""` and `== []`
        return op == "==" and (expected[0] == "const" or truth(expected) is False)
    if library_call(subject) == "len" and new[:2] == ("unary", "not"):
        return True
    is_respelled = new[:1] == ("compare",) and new[2:] == old[2:] and op == "is" and expected[0] != "const"
    return is_respelled or new == ("compare", "==", call("list", subject), expected)


def _replaced_or_dropped(
    lost: Sequence[Held], carried: Carried, fresh: Sequence[Held], elsewhere: Iterable[Held]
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
            new = most_like(old.claim, [each.check.claim for each in rows[:_MAX_COMPARED]])
            yield Cause("rewritten", _what_changed(old.claim, new), old.claim, new, False, checks, rows[0])
        elif stand_in := _stand_in(group[0], fresh, nearby):
            yield Cause(
                "rewritten", "has a check that was replaced", old.claim, stand_in.check.claim, False, checks, stand_in
            )
        elif kept := [pair for pair in carried if pair[0].check.site.route == old.site.route]:
            yield _partly_kept(checks, kept)
        else:
            is_dead_branch = any(is_about_environment(each.term) for each in old.guards if each.kind == "if")
            is_sure = _is_assertion(group[0]) and not is_dead_branch
            yield Cause("weakened", "no longer makes a check", old.claim, None, is_sure, checks, is_absence=True)


def _partly_kept(checks: tuple[Held, ...], kept: Carried) -> Cause:
    """What is left of an assertion: the other claims that it made on this row, or the same one on other rows."""
    old = checks[0]
    rest = next((new for was, new in kept if was.run is old.run and was.check.position == old.check.position), None)
    if rest and rest.check.site.statement != old.check.site.statement:
        return Cause("weakened", _LOOSER, old.check.claim, rest.check.claim, True, checks, rest, is_absence=True)
    return Cause("weakened", FEWER_INPUTS, old.check.claim, None, True, checks, is_absence=True)


def _stand_in(old: Held, fresh: Sequence[Held], elsewhere: Sequence[Held]) -> Held | None:
    """A new check that takes in this one's subject, or is much like it."""
    subjects = set(spine(old.check.claim))
    if whole := next((each for each in fresh if _may_absorb(each.check.claim, subjects)), None):
        return whole
    moved = _pair([old], elsewhere).get(0)
    return elsewhere[moved[0]] if moved and moved[1] >= _CLOSE else None


def _is_assertion(held: Held) -> bool:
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


def _by_site(checks: Sequence[Held]) -> list[list[Held]]:
    sites: dict[object, list[Held]] = {}
    for held in checks:
        # One assertion can make several claims.
        sites.setdefault(
            (held.test, held.check.site.route, held.check.claim[0] != "compare" or held.check.claim[1]), []
        ).append(held)
    return list(sites.values())


def _pair(old: Sequence[Held], new: Sequence[Held]) -> dict[int, tuple[int, float]]:
    """Each old check's likeliest replacement, and how alike they are. No replacement is used twice."""
    if not old or not new or len(old) * len(new) > _MAX_PAIRED**2:
        return {at: (at, 0.0) for at in range(min(len(old), len(new)))}
    views = [[_view(each) for each in side] for side in (old, new)]
    scores = [
        (sum(map(contrast.likeness, first, second)) / 2, -i, -j)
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


def _view(held: Held) -> tuple[frozenset[Node], frozenset[Node]]:
    """What likeness is judged by. One check may be compared with many others."""
    views = _VIEWS.setdefault(held.run, {})
    if id(held.check) not in views:
        views[id(held.check)] = contrast.outline(held.check.claim), contrast.tokens(held.check.claim)
    return views[id(held.check)]


def most_like(term: Node, options: Sequence[Node]) -> Node:
    own = contrast.tokens(term) if len(options) > 1 else frozenset()
    return max(options, key=lambda each: contrast.likeness(own, contrast.tokens(each))) if own else options[0]
