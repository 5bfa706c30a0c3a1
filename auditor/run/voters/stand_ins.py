"""Where a test only followed a production rename or another change, head's text stands in for the base's."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from auditor.engine.lineage import successors
from auditor.engine.patch import Patch
from auditor.records.ledgers.heldout import Files
from auditor.run.voters.outcomes import BROKEN, PassOutcomes, file_of, overall


def find_stand_ins(patch: Patch, tests: Collection[str], outcomes: PassOutcomes) -> dict[str, frozenset[str]]:
    """For each broken test that head is shown to have kept, the ids of those that carry it on.

    A file that imports a name which has gone can't be collected, so its other tests need head's text as well.
    """
    fates = patch.survival.fates
    damaged = {test for loss in patch.survival.losses if not loss.follows for test in loss.tests}
    found = {}
    for test in tests:
        if test in damaged or overall(outcomes.of_test(test)).outcome not in BROKEN:
            continue
        heirs = successors(patch, {test})
        own_fates = [fates[heir] for heir in heirs if heir in fates]
        needed = outcomes.why_uncollected(test) or any(fate.follows_rename or fate.follows_change for fate in own_fates)
        is_carried_on = all(fate.kind == "kept" or fate.follows_change for fate in own_fates)
        if needed and is_carried_on and heads_text(patch, heirs):
            found[test] = heirs
    return found


def heads_text(patch: Patch, heirs: Collection[str]) -> dict[str, Files]:
    """The files that these tests rest on, where the patch changed them."""
    paths = {file_of(heir) for heir in heirs}
    paths |= {support for path in paths if path.endswith(".py") for support in patch.head.support_files(path)}
    return dict.fromkeys(sorted(paths & patch.changed), patch.revisions.head)


def under_old_ids(outcomes: PassOutcomes, stand_ins: Mapping[str, Collection[str]]) -> PassOutcomes:
    """Each old test as one case, which fares as its heirs did together."""
    renamed = PassOutcomes()
    for test, heirs in stand_ins.items():
        results = [result for heir in sorted(heirs) for result in outcomes.of_test(heir)]
        renamed.cases[test] = replace(overall(results), id=test)
        renamed.trace.by_actor[test] = dict.fromkeys(outcomes.executed_by(results), 0)
        renamed.passed[test] = [case for heir in sorted(heirs) for case in outcomes.passed.get(heir, ())]
    return renamed
