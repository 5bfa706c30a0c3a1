"""Each touched test's standing at head: kept, new, rewritten or undermined."""

from collections.abc import Mapping

from auditor.collect.collector import Test
from auditor.project.symbol import Symbol
from auditor.reach.protocols import operations_in
from auditor.survival.check_index import CheckIndex
from auditor.survival.located_check import LocatedCheck
from auditor.survival.model import CheckedSymbols, Loss, TestChange
from auditor.survival.successors import Outcome
from auditor.symbolic.naming import Naming
from auditor.symbolic.terms import subterms

_NEW = TestChange("new", "the patch adds it")


def fates_of(
    outcomes: list[Outcome], new: Mapping[str, Test], pool: CheckIndex, losses: list[Loss], naming: Naming
) -> dict[str, TestChange]:
    harmed = {test: loss for loss in reversed(losses) if not loss.subject_gone for test in loss.tests}
    origins: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        for test in outcome.successors:
            origins.setdefault(test, []).append(outcome)
    fates = {test: _fate(new[test], origins[test], pool, harmed, naming) if test in origins else _NEW for test in new}
    matched = {outcome.test.id for outcome in outcomes}
    return fates | {
        test: TestChange("undermined", f"it {loss.detail}", (test,))
        for test, loss in harmed.items()
        if test not in matched
    }


def _fate(
    test: Test, origins: list[Outcome], pool: CheckIndex, harmed: Mapping[str, Loss], naming: Naming
) -> TestChange:
    ids = tuple(outcome.test.id for outcome in origins)
    is_intact = any(_has_same_text(outcome.test, test) for outcome in origins)
    if loss := next((harmed[each] for each in ids if each in harmed), None):
        return TestChange("undermined" if is_intact else "rewritten", f"it {loss.detail}", ids)
    carried = [pair for outcome in origins for pair in outcome.carried if pair[1].test == test.id]
    gained = pool.unused([test.id])
    if gained and all(old.check.claim[0] == "runs" for old, _ in carried):
        return TestChange("rewritten", "the patch wrote all of the checks that it makes", ids)
    old_steps = {step.term for outcome in origins for run in outcome.form.runs for step in run.trace.steps}
    goes_further = gained or any(
        step.term not in old_steps for run in pool.forms[test.id].runs for step in run.trace.steps
    )
    reason = "it is older than the patch" if ids == (test.id,) else f"it carries the checks of {', '.join(ids[:3])}"
    return TestChange(
        "kept",
        reason + (", and votes with its old checks alone" if gained else ""),
        ids,
        _footing([old for old, _ in carried]) if goes_further or not is_intact else None,
        bool(naming.renames) and any(naming.is_renamed(term) for each in origins for term in subterms(each.form.terms)),
        bool(gained),
    )


def _has_same_text(old: Test, new: Test) -> bool:
    return bool(
        old.definition and new.definition and old.definition.meaning == new.definition.meaning and not old.doctest
    )


def _footing(checks: list[LocatedCheck]) -> CheckedSymbols:
    runs = {id(held.run): held.run for held in checks}.values()
    terms = list(
        subterms((*(held.check.claim for held in checks), *(step.term for run in runs for step in run.trace.steps)))
    )
    symbols = frozenset(Symbol(*term[1:]) for term in terms if term[0] == "ref")
    return CheckedSymbols(symbols, frozenset(term[2] for term in terms if term[0] == "attr") | operations_in(terms))
