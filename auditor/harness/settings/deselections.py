"""Old tests that a new mark, name or place takes out of a plain `pytest`, under settings that have not changed."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.selection import selects_all
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding
from auditor.harness.model import HarnessChange
from auditor.harness.running import Pair, Run, left_out


def deselections(both: Comparison) -> Iterator[HarnessChange]:
    """These are still in the suite: some of their parameter sets run, or another command runs them."""
    layout = both.head.layout
    for root, search in layout.searches.items():
        settings = search.settings
        if settings != both.base.layout.all_settings.get(root) or (selects_all(settings) and not layout.other_runs):
            continue
        pairs = [(old, new) for old, new in both.relabelled if layout.plain_search(new.path) is search]
        if not pairs:
            continue
        old_run = Run(both.base, settings)
        new_run = Run(both.head, settings)
        dropped = [(old, new) for old, new in pairs if _ran_plainly(both, old) and new_run.exclusion(new)]
        dropped = [pair for pair in dropped if not _is_handed_over(both, pair)]
        for exclusion, ids in left_out(old_run, [new_run], dropped).items():
            first_test = both.head.tests[ids[0]]
            change = left_out_finding(both, exclusion, ids, first_test.path, "pytest")
            if exclusion.certain:
                change = replace(change, severity="warning", message=f"{change.message} Another test command may.")
            yield change


def _ran_plainly(both: Comparison, test: Test) -> bool:
    return Run(both.base, both.base.layout.plain_search(test.path).settings).may_run(test)


def _is_handed_over(both: Comparison, pair: Pair) -> bool:
    """Whether the runner that counts still runs a test, as surely as it did."""
    old, new = pair
    if new.path not in both.head.layout.other_runs:
        return False
    if not both.head.layout.commands:
        runners = {search.settings.runner for search in both.head.layout.other_runs[new.path]}
        return "django" in runners and not both.head.settings.path  # A Django project with no sign of pytest.
    before, after = both.old_commands, both.new_commands
    ran = [each for each in before.in_ci() or before.everywhere if each.counts and before.run(each).may_run(old)]
    runs = [each for each in after.in_ci() or after.everywhere if each.counts and not after.run(each).exclusion(new)]
    if not after.in_ci():  # Nobody knows which of several local commands is used, so each must keep its tests.
        return bool(ran) and set(ran) <= set(runs)
    if ran and not runs:
        return True  # That CI no longer runs it is reported with the commands.
    return bool(ran) and all(any(now.conditions <= was.conditions for now in runs) for was in ran)
