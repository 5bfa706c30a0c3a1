"""Each touched test's standing at head: kept, new, rewritten or undermined."""

from collections.abc import Mapping

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.survival import mentions
from auditor.survival.check_index import CheckIndex
from auditor.survival.checked_symbols import checked_symbols
from auditor.survival.model import Loss, TestChange
from auditor.survival.successors import Outcome
from auditor.survival.trees import walk_with_bodies
from auditor.survival.unaffected import have_same_code
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import subterms
from auditor.symbolic.trace import Check

_NEW = TestChange("new", "the patch adds it")
_MAX_ORIGINS_NAMED = 3


def changes_by_test(
    outcomes: list[Outcome], new: Mapping[str, Test], index: CheckIndex, losses: list[Loss], naming: Naming
) -> dict[str, TestChange]:
    gravest_first = sorted((loss for loss in losses if not loss.subject_gone), key=lambda loss: loss.follows)
    first_loss = {test: loss for loss in reversed(gravest_first) for test in loss.tests}
    origins: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        for successor in outcome.successors:
            origins.setdefault(successor, []).append(outcome)

    changes = dict.fromkeys(new, _NEW)
    for test_id in new.keys() & origins.keys():
        change = _change(new[test_id], origins[test_id], index, first_loss, naming)
        sources = (each.test.id for each in origins[test_id] if _is_source(each, new[test_id], index))
        changes[test_id] = replace(change, sources=tuple(sources), symbols=frozenset(index.forms[test_id].symbols))
    compared = {outcome.test.id for outcome in outcomes}
    for test_id, loss in first_loss.items():
        if test_id not in compared:
            changes[test_id] = TestChange("undermined", _reason(loss), (test_id,), follows_change=loss.follows)
    return changes


def _change(
    test: Test, origins: list[Outcome], index: CheckIndex, first_loss: Mapping[str, Loss], naming: Naming
) -> TestChange:
    ids = tuple(outcome.test.id for outcome in origins)
    is_intact = any(have_same_code(outcome.test, test) and not outcome.test.doctest for outcome in origins)
    if loss := next((first_loss[each] for each in ids if each in first_loss), None):
        return TestChange("undermined" if is_intact else "rewritten", _reason(loss), ids, follows_change=loss.follows)

    old_checks = [old for outcome in origins for old, new in outcome.carried if new.test == test.id]
    gained_checks = bool(index.unused([test.id]))
    if gained_checks and all(old.is_bare_call for old in old_checks):
        return TestChange("rewritten", "the patch wrote all of the checks that it makes", ids)

    reason = "it is older than the patch"
    if ids != (test.id,):
        reason = f"it carries the checks of {', '.join(ids[:_MAX_ORIGINS_NAMED])}"
    if gained_checks:
        reason += ", and votes with its old checks alone"
    is_edited = not is_intact or gained_checks or _takes_new_steps(test, origins, index)
    footing = checked_symbols(old_checks) if is_edited else None
    return TestChange("kept", reason, ids, footing, _follows_rename(origins, naming), gained_checks=gained_checks)


def _reason(loss: Loss) -> str:
    return "the patch adapts it to the production change" if loss.follows else f"it {loss.detail}"


def _takes_new_steps(test: Test, origins: list[Outcome], index: CheckIndex) -> bool:
    old_steps = {step for outcome in origins for run in outcome.form.runs for step in run.distinct_steps}
    return not all(run.distinct_steps <= old_steps for run in index.forms[test.id].runs)


def _is_source(origin: Outcome, test: Test, index: CheckIndex) -> bool:
    """Unrelated tests often share an assertion or two, and all of a fixture's, so it takes most of one side's own."""
    if origin.test.id == test.id:
        return True
    old, new = _own_checks(origin.test, origin.form), _own_checks(test, index.forms[test.id])
    carried = {each.new.check for each in origin.carried if each.new.test == test.id and each.old.check in old}
    return 2 * len(carried & new) > min(len(old), len(new))


def _own_checks(test: Test, form: NormalForm) -> set[Check]:
    written = {None, *walk_with_bodies(mentions.code_of(test.definition))} if test.definition else {None}
    return {check for run in form.runs for check in run.checks if check.site.origin in written}


def _follows_rename(origins: list[Outcome], naming: Naming) -> bool:
    if not naming.renames:
        return False
    return any(naming.is_renamed(term) for outcome in origins for term in subterms(outcome.form.terms))
