"""Which of the base's tests each test at head is shown to be.

The matcher pairs an old test with any new one that may stand in for it, which is right for wording a finding. A birth
date and a former name need more.
"""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from auditor.collect.collector import Test
from auditor.engine.diff import Diff
from auditor.records.node_ids import path_of
from auditor.survival.located_check import name_of
from auditor.survival.similarity import similarity, tokens
from auditor.survival.successors import SUCCESSOR_SIMILARITY
from auditor.survival.unaffected import have_same_code
from auditor.syntax.printing import show

# For a test that is renamed and edited at once, the shares of its name's words and of its code that must remain.
_NAME_KEPT = 0.5
_CODE_KEPT = 0.8
_TOKEN = re.compile(r"\w+|[^\w\s]")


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
    renamings = [
        (_code_kept(old, test), old.id, test.id)
        for test in tests
        if not ancestors[test.id]
        for old in gone.values()
        if old.id not in claimed and (old.path == test.path or (old.path, test.path) in file_moves)
        if _have_like_names(old, test)
    ]
    for kept, old_id, new_id in sorted(renamings, reverse=True):
        if kept >= _CODE_KEPT and old_id not in claimed and not ancestors[new_id]:
            ancestors[new_id] = (old_id,)
            claimed.add(old_id)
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


def _have_like_names(old: Test, new: Test) -> bool:
    """Neighbouring tests often have much the same code, so a rename also has to keep much of the name."""
    before, after = _name_words(old), _name_words(new)
    shared = before & after
    return bool(shared) and (shared in (before, after) or len(shared) >= _NAME_KEPT * len(before | after))


def _name_words(test: Test) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name_of(test.id))} - {"test"}


def _code_kept(old: Test, new: Test) -> float:
    if old.definition is None or new.definition is None or old.doctest or new.doctest:
        return 0
    before, after = (_TOKEN.findall(" ".join(map(show, each.body))) for each in (old.definition, new.definition))
    return SequenceMatcher(None, before, after).ratio()
