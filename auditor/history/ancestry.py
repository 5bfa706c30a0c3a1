"""Which of the base's tests each test at head is shown to be.

The matcher pairs an old test with any new one that may stand in for it, which is right for wording a finding. A birth
date and a former name need more.
"""

from collections.abc import Mapping

from auditor.collect.collector import Test
from auditor.engine.diff import Diff
from auditor.records.node_ids import path_of
from auditor.survival.located_check import name_of
from auditor.survival.similarity import similarity, tokens
from auditor.survival.successors import SUCCESSOR_SIMILARITY
from auditor.survival.unaffected import have_same_code


def find_ancestors(diff: Diff, gone: Mapping[str, Test]) -> dict[str, tuple[str, ...]]:
    """For each test that the patch affects, by its id at head. A new test has none."""
    by_name: dict[str, list[Test]] = {}
    for test_id in sorted(gone):
        by_name.setdefault(name_of(test_id), []).append(gone[test_id])

    def namesakes(test: Test) -> list[Test]:
        """The likeliest first."""
        found = by_name.get(name_of(test.id), [])
        return sorted(found, key=lambda old: (old.qualname != test.qualname, old.path != test.path))

    tests = [diff.head.tests[test_id] for test_id in sorted(diff.test_changes)]
    ancestors = {test.id: _by_content(diff, test, namesakes(test)) for test in tests}
    claimed = {old for found in ancestors.values() for old in found}
    file_moves = {(path_of(old), path_of(new)) for new, found in ancestors.items() for old in found}
    for test in (test for test in tests if not ancestors[test.id]):
        for old in (old for old in namesakes(test) if old.id not in claimed):
            moved_with_others = old.qualname == test.qualname and (old.path, test.path) in file_moves
            if moved_with_others or _are_alike(diff, old, test):
                ancestors[test.id] = (old.id,)
                claimed.add(old.id)
                break
    return ancestors


def has_same_text(old: Test, new: Test) -> bool:
    """Names, annotations, comments and layout aside. A test whose definition can't be found has no text to differ."""
    if "doctest" in (old.kind, new.kind):
        return old.doctest == new.doctest
    return have_same_code(old, new) or (old.definition is None and new.definition is None)


def _by_content(diff: Diff, test: Test, namesakes: list[Test]) -> tuple[str, ...]:
    fate = diff.test_changes[test.id]
    if test.id in fate.origins:
        return (test.id,)
    origins = [diff.base.tests[origin] for origin in sorted(fate.origins)]
    if twin := next((old for old in (*namesakes, *origins) if has_same_text(old, test)), None):
        return (twin.id,)
    return tuple(sorted(fate.sources))


def _are_alike(diff: Diff, old: Test, new: Test) -> bool:
    before, after = diff.base.forms.form(old), diff.head.forms.form(new)
    return similarity(tokens(before.terms), tokens(after.terms)) >= SUCCESSOR_SIMILARITY
