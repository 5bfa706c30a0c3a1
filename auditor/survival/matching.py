"""Look for each of the base's checks at head: first in its own test, and then anywhere."""

from collections.abc import Iterator, Mapping, Set

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival import mentions
from auditor.survival.check_index import CheckIndex
from auditor.survival.located_check import CarriedCheck, LocatedCheck, checks_in, name_of
from auditor.survival.successors import Outcome
from auditor.symbolic.normal_form import NormalForm, counts
from auditor.symbolic.queries import words
from auditor.symbolic.session.builder import NormalFormBuilder


def match_checks(
    old: Mapping[str, Test],
    new: Mapping[str, Test],
    before: NormalFormBuilder,
    after: NormalFormBuilder,
    index: CheckIndex,
) -> list[Outcome]:
    """What became of each old test's checks. Fills `index` with the tests that had to be searched."""
    index.add_old_tests({test_id: after.form(test) for test_id, test in new.items() if test_id in old})
    outcomes = [_match_in_place(index, test, before.form(test)) for test in old.values()]
    # New tests matter only if a check has to be looked for, and their forms are most of the cost.
    if any(outcome.lost for outcome in outcomes):
        added = [test for test in new.values() if test.id not in old]
        duplicates = _possible_duplicates(outcomes, after.suite, new.keys())
        index.add_other_tests({test.id: after.form(test) for test in (*added, *duplicates)})
        for outcome in outcomes:
            _match_lost(index, outcome, anywhere=True)
    return outcomes


def _match_in_place(index: CheckIndex, test: Test, form: NormalForm) -> Outcome:
    """Set aside the rows that do just what they did, and match the rest within the test that kept the id."""
    outcome = Outcome(test, form)
    new_runs = index.forms[test.id].runs if test.id in index.forms else []
    # Side checks are compared later, by `relaxations`.
    current = {run.behaviour.apart_from_side_checks: run for run in new_runs}
    for run in form.runs:
        if twin := current.get(run.behaviour.apart_from_side_checks):
            index.mark_used(twin.checks)
            outcome.carried += map(CarriedCheck, checks_in(test.id, [run]), checks_in(test.id, [twin]))
        else:
            outcome.lost += [LocatedCheck(test.id, run, check) for check in (*run.checks, *run.implicit_checks)]
    _match_lost(index, outcome, anywhere=False)
    return outcome


def _match_lost(index: CheckIndex, outcome: Outcome, anywhere: bool) -> None:
    waiting, outcome.lost = outcome.lost, []
    for old in waiting:
        if new := index.match(old, anywhere):
            outcome.carried.append(CarriedCheck(old, new))
        else:
            outcome.lost.append(old)


def _possible_duplicates(outcomes: list[Outcome], head: Suite, touched: Set[str]) -> list[Test]:
    """Untouched tests that may have made a deleted test's checks all along."""
    found: list[Test] = []
    names = set()
    for outcome in outcomes:
        first_lost = next((old for old in outcome.lost if counts(old.check)), None)
        definition = outcome.test.definition
        if first_lost and definition and outcome.test.id not in touched:
            wanted = words(first_lost.claim) & mentions.words_of(definition)
            found += _mentioning_all(head, outcome.test.path, wanted)
            names.add(name_of(outcome.test.id))
    if names:
        paths = head.project.spelling(names)
        found += [test for path in paths for test in head.tests_in(path) if name_of(test.id) in names]
    return [test for test in found if test.id not in touched]


def _mentioning_all(suite: Suite, path: str, wanted: Set[str]) -> Iterator[Test]:
    for test in suite.tests_in(path):
        if test.definition and wanted <= mentions.words_of(test.definition):
            yield test
