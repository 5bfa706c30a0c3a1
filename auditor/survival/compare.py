"""Ask, over the whole suite, whether each of the base's checks survives at head."""

from collections.abc import Mapping, Set

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.survival import mentions
from auditor.survival.autouse import surrounding_losses
from auditor.survival.check_index import CheckIndex
from auditor.survival.data_files import data_losses, edited_data
from auditor.survival.explain.losses import Losses
from auditor.survival.generated import generated_losses
from auditor.survival.impact import Suspects
from auditor.survival.located_check import LocatedCheck, held_by
from auditor.survival.model import Survival
from auditor.survival.production import ProductionChange
from auditor.survival.sharing import shared_mutation_losses, sharing_losses
from auditor.survival.successors import Lookalikes, Outcome, find_successors
from auditor.survival.test_changes import fates_of
from auditor.survival.unaffected import unaffected
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import CaseTrace, counts
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import words


def compare_suites(
    base: Suite, head: Suite, changed: Set[str], renames: Mapping[Symbol, Symbol], only: Set[str] | None = None
) -> Survival:
    """With `only`, compare just the code of the tests with those ids."""
    naming = Naming(base.project, head.project, changed, renames)
    production = ProductionChange(base.project, head.project, changed, naming)
    before, after = NormalFormBuilder(base, naming), NormalFormBuilder(head, naming)
    suspects = Suspects(before, after, changed, production.names)
    files = suspects.files if only is None else sorted({id.partition("::")[0] for id in only})
    old, new = (
        {test.id: test for path in files for test in suite.tests_in(path) if only is None or test.id in only}
        for suite in (base, head)
    )
    untouched = {
        id: (test, new[id]) for id, test in old.items() if id in new and not suspects.is_touched(test, new[id])
    }
    touched = [(test, new[id]) for id, test in old.items() if id in new and id not in untouched]
    same = untouched | {pair[0].id: pair for pair in unaffected(touched, before, after, production)}
    old, new = ({id: test for id, test in side.items() if id not in same} for side in (old, new))

    pool = CheckIndex(head.project)
    pool.add({id: after.form(test) for id, test in new.items() if id in old}, are_old=True)
    outcomes = [_match_in_place(pool, test, before) for test in old.values()]
    # New tests matter only if a check has to be looked for, and their forms are most of the cost.
    if any(outcome.lost for outcome in outcomes):
        others = [
            *(test for test in new.values() if test.id not in old),
            *_possible_duplicates(outcomes, head, new.keys()),
        ]
        pool.add({test.id: after.form(test) for test in others}, are_old=False)
        for outcome in outcomes:
            _claim(pool, outcome, anywhere=True)

    lookalikes = Lookalikes(pool.forms)
    find_successors(outcomes, new.keys(), [id for id in new if id not in old and id in pool.forms], lookalikes)
    explained = Losses(base, head, changed, pool, production, new, lookalikes)
    losses = [loss for outcome in outcomes for loss in explained.of(outcome)]
    data = edited_data(base, head, changed) if only is None else []
    if only is None:
        losses += surrounding_losses(untouched.values(), suspects, before, after, head)
        losses += data_losses(base, head, data, after)
        carried_on = [(each.test, new[test]) for each in outcomes for test in each.successors[:1]]
        pairs = [*same.values(), *carried_on]
        losses += [
            *sharing_losses(pairs, base, head),
            *shared_mutation_losses(pairs, old.values(), new.values(), base, head),
        ]
    fates = fates_of(outcomes, new, pool, losses, naming)
    return Survival(fates, losses if only is not None else [*losses, *generated_losses(before, after, changed, data)])


def _match_in_place(pool: CheckIndex, test: Test, before: NormalFormBuilder) -> Outcome:
    """Set aside the rows that do just what they did, and match the rest within the tests that kept their ids."""
    outcome = Outcome(test, before.form(test))
    current = {run.key: run for run in pool.forms[test.id].runs} if test.id in pool.forms else {}
    for run in outcome.form.runs:
        if twin := current.get(run.key):
            pool.used.update(map(id, twin.checks))
            outcome.carried += zip(held_by(test.id, [run]), held_by(test.id, [twin]), strict=True)
        else:
            outcome.lost += _obligations(test, run)
    _claim(pool, outcome)
    return outcome


def _obligations(test: Test, run: CaseTrace) -> list[LocatedCheck]:
    return [LocatedCheck(test.id, run, check) for check in (*run.checks, *run.implicit_checks)]


def _claim(pool: CheckIndex, outcome: Outcome, anywhere: bool = False) -> None:
    found = [(old, pool.claim(old, anywhere)) for old in outcome.lost]
    outcome.carried += [(old, new) for old, new in found if new]
    outcome.lost = [old for old, new in found if not new]


def _possible_duplicates(outcomes: list[Outcome], head: Suite, known: Set[str]) -> list[Test]:
    """Untouched tests that may have made a deleted test's checks all along."""
    found, names = {}, set()
    for outcome in outcomes:
        claims = [old.check.claim for old in outcome.lost if counts(old.check)]
        if not claims or outcome.test.definition is None or outcome.test.id in known:
            continue
        own = mentions.packed(outcome.test.definition)
        wanted = [needle for needle in mentions.needles(words(claims[0])) if needle in own]
        for test in head.tests_in(outcome.test.path):
            if (
                test.id not in known
                and test.definition
                and all(map(mentions.packed(test.definition).__contains__, wanted))
            ):
                found[test.id] = test
        names.add(outcome.test.id.rpartition("::")[2])
    twins = (
        [test for id, test in head.tests.items() if id.rpartition("::")[2] in names and id not in known]
        if names
        else []
    )
    return [*found.values(), *twins]
