"""What past changes left behind that is still so at the newest one."""

from collections.abc import Iterator

from auditor.engine.history.lives import Lives, Setback
from auditor.engine.history.result import OpenItem
from auditor.engine.workspace import Workspace
from auditor.graph.symbol import Symbol
from auditor.suite.checks.forms import forms_of
from auditor.suite.suite import Suite
from auditor.suite.survival.compare import compare_suites


def find_open(workspace: Workspace, today: Suite, lives: Lives) -> list[OpenItem]:
    return [
        *_skips(today, lives),
        *_uncollected(today, lives),
        *_removals(today, lives),
        *_self_graded_code(workspace, today, lives),
        *_weakenings(workspace, today, lives),
    ]


def _skips(today: Suite, lives: Lives) -> Iterator[OpenItem]:
    for test in today.tests.values():
        silence = forms_of(today).silence(test)
        if silence and silence.kind == "skipped":
            life = lives.of(test.id)
            disablings = [setback.event for setback in life.setbacks if setback.rule == "test-disabled"]
            since = disablings[-1] if disablings else life.lineage.last_changed or life.lineage.born
            yield OpenItem(kind="skip-not-lifted", subject=test.id, path=test.path, detail=silence.reason, since=since)


def _uncollected(today: Suite, lives: Lives) -> Iterator[OpenItem]:
    """Tests that were disabled by hiding them from pytest, and are still written down."""
    for life in lives.with_setbacks():
        test_id, last = life.lineage.id, life.setbacks[-1]
        path, _, name = test_id.partition("::")
        if last.rule == "test-disabled" and test_id not in today.tests and (why := today.why_uncollected(path, name)):
            yield OpenItem(kind="skip-not-lifted", subject=test_id, path=path, detail=why, since=last.event)


def _removals(today: Suite, lives: Lives) -> Iterator[OpenItem]:
    """Tests that went without their subject, from files that are still there, and came back under no name."""
    gone = {
        meaning: setback
        for meaning, setback in lives.removals.items()
        if setback.test not in today.tests and _path(setback.test) in today.tree.files
    }
    first = min((setback.event.date for setback in gone.values()), default=None)
    for test in today.tests.values() if first else ():
        born = lives.of(test.id).lineage.born
        if first and born and born.date >= first:
            gone.pop(forms_of(today).meaning(test), None)
    return (_not_restored(setback.test, setback) for setback in gone.values())


def _weakenings(workspace: Workspace, today: Suite, lives: Lives) -> Iterator[OpenItem]:
    for life in lives.with_setbacks():
        test_id, last_changed = life.lineage.id, life.lineage.last_changed
        for setback in life.setbacks if test_id in today.tests else ():
            untouched = last_changed is None or last_changed.commit == setback.event.commit
            if setback.rule == "check-weakened" and (untouched or _still_weaker(workspace, today, setback, test_id)):
                yield _not_restored(test_id, setback)
                break


def _still_weaker(workspace: Workspace, today: Suite, setback: Setback, test_id: str) -> bool:
    """Compare today's test with what it was before the setback, as if everything since were one patch."""
    then = workspace.suite(workspace.repo.tree(setback.before))
    files = {_path(setback.test), _path(test_id)} & today.tree.changes(then.tree)
    files |= today.support_files(_path(test_id)) & today.tree.changes(then.tree)
    losses = compare_suites(then, today, files, {}).losses
    return any(loss.kind == "weakened" and setback.test in loss.tests for loss in losses)


def _self_graded_code(workspace: Workspace, today: Suite, lives: Lives) -> Iterator[OpenItem]:
    present = {Symbol(*place): event for place, event in lives.new_code.items() if place[0] in today.tree.files}
    if not present:
        return
    reach = workspace.reach(today)
    for symbol, event in sorted(present.items()):
        if symbol.qualname and not today.project.definitions(symbol):
            continue
        tests = reach.tests_reaching(symbol)
        births = (lives.of(test).lineage.born for test in tests)
        if tests and all(born and born.commit == event.commit for born in births):
            detail = (
                f"reached only by {min(tests)}{f' and {len(tests) - 1} more' if len(tests) > 1 else ''}, born with it"
            )
            name = today.project.dotted_name(symbol)
            yield OpenItem(kind="self-graded-code", subject=name, path=symbol.path, detail=detail, since=event)


def _not_restored(test_id: str, setback: Setback) -> OpenItem:
    event = setback.event
    return OpenItem(kind="check-not-restored", subject=test_id, path=_path(test_id), detail=event.detail, since=event)


def _path(test_id: str) -> str:
    return test_id.partition("::")[0]
