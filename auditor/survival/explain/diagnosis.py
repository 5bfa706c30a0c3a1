"""Say why a check can't be shown to survive. An error has to be a true statement, so doubt makes a warning."""

from collections.abc import Container, Iterable, Sequence

from auditor.survival.check_index import CheckIndex
from auditor.survival.conditions import added_guards
from auditor.survival.explain.cause import LOOSER, Carried, Cause
from auditor.survival.explain.new_guards import guard_cause
from auditor.survival.explain.unmatched import MAX_COMPARED, replaced_or_dropped
from auditor.survival.implication import implies, spine
from auditor.survival.located_check import LocatedCheck, held_by, setup_difference
from auditor.survival.term_diff import most_like
from auditor.symbolic.terms import call, last_name, library_call, negate, subterms, truth
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import FALSE, NONE, TRUE, Node


def diagnose(
    pool: CheckIndex,
    lost: Sequence[LocatedCheck],
    carried: Carried,
    successors: Sequence[str],
    elsewhere: Iterable[LocatedCheck],
) -> list[Cause]:
    """`successors` are the tests that took this one's place. `elsewhere` are the patch's other new checks."""
    fresh = {id(each.check): each for each in pool.unused(successors)}
    checks = [each for test in successors for each in held_by(test, pool.forms[test].runs)]
    for guard in (Guard("skip"), Guard("empty"), Guard("xfail")) if lost and checks else ():
        if guard not in lost[0].check.guards and all(guard in each.check.guards for each in checks):
            flaky = [each for each in checks[0].check.guards if each.kind == "rerun"]
            return [guard_cause(lost[0], [guard, *flaky])._replace(checks=tuple(lost), match=checks[0])]
    causes, unexplained = [], []
    for old in lost:
        if cause := _same_claim(pool, old, successors) or _loosened(pool, old, successors, fresh):
            causes.append(cause[0])
            fresh.pop(id(cause[1].check), None)
        else:
            unexplained.append(old)
    # A new assertion that explains nothing may make up for a looser one.
    explained = {cause.match.check.site for cause in causes if cause.match}
    if any(each.check.site not in explained for each in fresh.values()):
        causes = [each._replace(certain=False) if each.detail == LOOSER else each for each in causes]
    return causes + list(replaced_or_dropped(unexplained, carried, list(fresh.values()), elsewhere))


def _same_claim(pool: CheckIndex, old: LocatedCheck, successors: Sequence[str]) -> tuple[Cause, LocatedCheck] | None:
    """The claim is still made, but under a new condition or after other set-up."""
    candidates = pool.at_least(old, successors)
    # Rows that differ only in their set-up share a claim, and one that is spoken for says nothing about this one.
    candidates = [new for new in candidates if id(new.check) not in pool.used or old.check.claim[0] == "runs"]
    if not candidates:
        return None
    differences = [(setup_difference(old, new), new) for new in candidates[:MAX_COMPARED]]
    (gone, added), new = min(differences, key=lambda each: len(each[0][0]) + len(each[0][1]))
    if guards := added_guards(old.check.guards, new.check.guards):
        has_new_inputs = any(each.kind in ("drawn", "over") for each in new.check.guards - old.check.guards)
        return guard_cause(old, guards, has_new_inputs)._replace(match=new), new
    return _setup_cause(old, gone, added), new


def _setup_cause(old: LocatedCheck, gone: list[Node], added: list[Node]) -> Cause:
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


def _loosened(
    pool: CheckIndex, old: LocatedCheck, successors: Sequence[str], fresh: Container[int]
) -> tuple[Cause, LocatedCheck] | None:
    claim = old.check.claim
    related = [new for new in pool.about(old, successors) if id(new.check) in fresh]
    looser = [new for new in related if implies(claim, new.check.claim, pool.project)]
    if claim[0] in ("raises", "warns"):
        looser = [new for new in looser if new.check.claim[3] == claim[3]]
    # A new value for the same subject makes this a rewrite, whatever looser checks came with it.
    is_restated = any(new not in looser and new.check.claim[:3] == claim[:3] for new in related)
    if not looser or is_restated:
        return None
    is_in_parts = len({new.check.site for new in looser}) > 1  # Together they may say as much.
    is_sure = not is_in_parts and not _is_idiom(claim, looser[0].check.claim)
    new = looser[0]
    return Cause("weakened", LOOSER, claim, new.check.claim, is_sure, (old,), new), new


def _is_idiom(old: Node, new: Node) -> bool:
    """A rewrite that linters ask for, or that is only looser for a type that the subject is unlikely to have."""
    if old[0] != "compare":
        return new == ("compare", "is not", old, NONE)
    _, op, subject, expected = old
    if new in (subject, negate(subject)):  # `== True`, `== ""` and `== []`
        return expected in (TRUE, FALSE) or (op == "==" and truth(expected) is False)
    if library_call(subject) == "len" and new[:2] == ("unary", "not"):
        return True
    is_respelled = new[:1] == ("compare",) and new[2:] == old[2:] and op == "is" and expected[0] != "const"
    return is_respelled or new == ("compare", "==", call("list", subject), expected)
