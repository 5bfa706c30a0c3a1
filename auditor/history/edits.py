"""What one change did to each test: to the test itself, or only to something that it uses."""

from collections.abc import Mapping, Sequence

from auditor.collect.collector import Test
from auditor.engine.audit import Audit
from auditor.engine.diff import Diff
from auditor.history.ancestry import find_ancestors, has_same_text
from auditor.history.record import TestEdit
from auditor.project.symbol import Symbol
from auditor.records.node_ids import path_of
from auditor.survival.model import Loss, TestChange


def gone_tests(diff: Diff) -> dict[str, Test]:
    """The base's tests whose ids are out of use at head."""
    origins = (origin for fate in diff.test_changes.values() for origin in fate.origins)
    losers = (test for loss in diff.survival.losses for test in loss.tests)
    paths = diff.changed.union(map(path_of, (*origins, *losers)))
    kept = {test.id for path in paths.intersection(diff.head.test_files) for test in diff.head.tests_in(path)}
    old = (test for path in paths.intersection(diff.base.test_files) for test in diff.base.tests_in(path))
    return {test.id: test for test in old if test.id not in kept}


def find_edits(audit: Audit, gone: Mapping[str, Test]) -> tuple[TestEdit, ...]:
    diff = audit.patch
    losses: dict[str, list[Loss]] = {}
    for loss in diff.survival.losses:
        for test_id in loss.tests:
            losses.setdefault(test_id, []).append(loss)
    edits = []
    for test_id, ancestors in find_ancestors(diff, gone).items():
        test = diff.head.tests[test_id]
        if ancestors:
            own_losses = [loss for old in ancestors for loss in losses.get(old, ())]
            edits.append(_edit(diff, test, ancestors, own_losses))
        elif not _was_unreadable(diff, test.path):
            edits.append(TestEdit(test_id, "born", with_code=test_id in audit.reaching_change))
    return tuple(edit for edit in edits if edit.kind != "moved" or edit.ancestors != (edit.test,))


def _was_unreadable(diff: Diff, path: str) -> bool:
    """Repairing a file that didn't parse is not the birth of its tests."""
    return path.endswith(".py") and path in diff.base.tree.files and bool(diff.base.project.module(path).error)


def _edit(diff: Diff, test: Test, ancestors: tuple[str, ...], losses: Sequence[Loss]) -> TestEdit:
    fate = diff.test_changes[test.id]
    olds = [diff.base.tests[old] for old in ancestors]
    if not any(has_same_text(old, test) for old in olds):
        code = test.definition.digest if test.definition and not test.doctest else ""
        is_tidied = _means_the_same(diff, olds, test, fate)
        return TestEdit(test.id, "tidied" if is_tidied else "changed", ancestors, code=code)
    if fate.gained_checks or any(loss.kind != "removed" for loss in losses):
        return TestEdit(test.id, "support", ancestors, through=_changed_support(diff, test, fate, losses))
    return TestEdit(test.id, "moved", ancestors)


def _means_the_same(diff: Diff, olds: Sequence[Test], test: Test, fate: TestChange) -> bool:
    """A test that keeps all its checks may still have gained some, or made them stricter."""
    if fate.kind != "kept" or fate.gained_checks:
        return False
    return fate.follows_rename or all(diff.base.forms.meaning(old) == diff.head.forms.meaning(test) for old in olds)


def _changed_support(diff: Diff, test: Test, fate: TestChange, losses: Sequence[Loss]) -> tuple[str, ...]:
    """The edited fixtures, helpers, constants and files that it uses. Failing those, the edit is around the test."""
    edited = {symbol for symbol in fate.symbols if _is_edited(diff, symbol)}
    blamed = {Symbol(loss.path, loss.qualname) for loss in losses if loss.path in diff.changed}
    found = (edited | blamed) - {test.function, Symbol(test.path, test.qualname)}
    innermost = found - {symbol.parent for symbol in found if symbol.qualname}
    names = sorted("::".join(filter(None, symbol)) for symbol in innermost)
    if names:
        return tuple(names)
    return tuple(sorted(diff.changed.intersection((test.path, *diff.head.support_files(test.path))))) or (
        "production code",
    )


def _is_edited(diff: Diff, symbol: Symbol) -> bool:
    if symbol.path not in diff.changed or not symbol.qualname:
        return False
    if symbol.path not in diff.base.tree.files:
        return True
    before, after = ([each.meaning for each in side.project.definitions(symbol)] for side in (diff.base, diff.head))
    return before != after
