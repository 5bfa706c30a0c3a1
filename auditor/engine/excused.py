"""Checks that go with their subject or with an exact revert, and the production changes that need no second finding."""

from auditor.engine.diff import Diff
from auditor.engine.symbols import ChangedSymbol
from auditor.project.symbol import Symbol
from auditor.records.node_ids import path_of
from auditor.survival.model import Loss
from auditor.symbolic.queries import words


def is_excused(diff: Diff, loss: Loss) -> bool:
    return loss.subject_gone or diff.reverted


def excused_losses(diff: Diff) -> list[Loss]:
    shown = (loss for loss in diff.survival.losses if loss.tests and not loss.follows_harmlessly)
    audited = (loss for loss in shown if not diff.policy.excludes(loss.path) and loss.path not in diff.unreadable)
    return [loss for loss in audited if is_excused(diff, loss)]


def deleted_with_tests(diff: Diff) -> list[ChangedSymbol]:
    """The deleted symbols that those checks named."""
    deleted = [each for each in diff.symbols if each.change == "deleted" and each.symbol not in diff.renames]
    test_ids = {test for loss in excused_losses(diff) for test in loss.tests} if deleted else set()
    tests = [test for path in set(map(path_of, test_ids)) for test in diff.base.tests_in(path) if test.id in test_ids]
    named = {word for test in tests for word in words(diff.base.forms.form(test).terms)}
    return [each for each in deleted if each.symbol.name in named]


def reported_elsewhere(diff: Diff) -> set[Symbol]:
    """The changed symbols that `test-removed` or `dangling-reference` already stops."""
    if excused_losses(diff) and diff.reverted:
        return {each.symbol for each in diff.symbols}
    needed = {each.name for each in diff.dangling}
    still_needed = [each for each in diff.symbols if each.change == "deleted" and each.symbol.name in needed]
    return {each.symbol for each in (*still_needed, *deleted_with_tests(diff))}
