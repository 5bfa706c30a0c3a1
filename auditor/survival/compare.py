"""Ask, over the whole suite, whether each of the base's checks survives at head."""

from collections.abc import Mapping, Sequence, Set

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.survival.autouse import autouse_losses
from auditor.survival.check_index import CheckIndex
from auditor.survival.data_edits import edited_data
from auditor.survival.data_files import data_losses
from auditor.survival.explain.losses import LossFinder
from auditor.survival.generated import generated_losses
from auditor.survival.impact import Impact
from auditor.survival.matching import match_checks
from auditor.survival.model import Survival
from auditor.survival.ordering import order_losses
from auditor.survival.production import ProductionChange
from auditor.survival.sharing import shared_mutation_losses, sharing_losses
from auditor.survival.successors import Lookalikes, find_successors
from auditor.survival.test_changes import changes_by_test
from auditor.survival.unaffected import unaffected
from auditor.symbolic.naming import Naming
from auditor.symbolic.session.builder import NormalFormBuilder


def compare_suites(
    base: Suite, head: Suite, changed: Set[str], renames: Mapping[Symbol, Symbol], only: Set[str] | None = None
) -> Survival:
    """With `only`, compare just the code of the tests with those ids."""
    naming = Naming(base.project, head.project, changed, renames)
    production = ProductionChange(base.project, head.project, changed, naming)
    before, after = NormalFormBuilder(base, naming), NormalFormBuilder(head, naming)
    impact = Impact(before, after, changed, production.names)
    files = impact.files if only is None else sorted({test_id.partition("::")[0] for test_id in only})
    old, new = _tests_in(base, files, only), _tests_in(head, files, only)

    # Set aside the tests that name nothing that changed, and then those that still do just the same.
    pairs = {test_id: (test, new[test_id]) for test_id, test in old.items() if test_id in new}
    untouched = {test_id: pair for test_id, pair in pairs.items() if not impact.is_touched(*pair)}
    touched = [pair for test_id, pair in pairs.items() if test_id not in untouched]
    same = untouched | {was.id: (was, now) for was, now in unaffected(touched, before, after, production)}
    old = {test_id: test for test_id, test in old.items() if test_id not in same}
    new = {test_id: test for test_id, test in new.items() if test_id not in same}

    index = CheckIndex(head.project)
    outcomes = match_checks(old, new, before, after, index)
    lookalikes = Lookalikes(index.forms)
    added = [test_id for test_id in new if test_id not in old and test_id in index.forms]
    find_successors(outcomes, new.keys(), added, lookalikes)
    finder = LossFinder(base, head, changed, index, production, new, lookalikes)
    losses = [loss for outcome in outcomes for loss in finder.losses_of(outcome)]
    if only is not None:
        return Survival(changes_by_test(outcomes, new, index, losses, naming), losses)

    data = edited_data(base, head, changed)
    continued = [(outcome.test, new[outcome.successors[0]]) for outcome in outcomes if outcome.successors]
    surviving = [*same.values(), *continued]
    losses += autouse_losses(untouched.values(), impact, before, after, production)
    through_data = list(data_losses(base, head, data, after))
    losses += [loss for loss in through_data if not loss.is_moot]
    losses += sharing_losses(surviving, base, head)
    losses += order_losses(surviving, before, after, changed)
    losses += shared_mutation_losses(surviving, old.values(), new.values(), base, head)
    changes = changes_by_test(outcomes, new, index, losses, naming)
    losses += generated_losses(before, after, changed, files, data)
    return Survival(changes, losses, [loss for loss in through_data if loss.is_moot])


def _tests_in(suite: Suite, files: Sequence[str], only: Set[str] | None) -> dict[str, Test]:
    suite.project.load(files)  # Parsing them together is quicker.
    tests = (test for path in files for test in suite.tests_in(path))
    return {test.id: test for test in tests if only is None or test.id in only}
