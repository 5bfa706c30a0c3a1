"""What past changes left behind that is still so at the newest one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.engine.workspace import Workspace
from auditor.history.lives import Lives, Setback
from auditor.history.record import TipState
from auditor.history.result import Lineage, OpenItem
from auditor.project.symbol import Symbol
from auditor.records.node_ids import path_of
from auditor.survival.compare import compare_suites
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.symbolic.session.vacuity import loading_silences


class _Weakening(NamedTuple):
    lineage: Lineage
    setback: Setback


def inspect_tip(workspace: Workspace, tip: str, lives: Lives) -> TipState:
    today = workspace.suite(workspace.repo.tree(tip))
    with loading_silences(today.forms):
        others = [
            *_uncollected(today, lives),
            *_removals(today, lives),
            *_self_graded_code(workspace, today, lives),
            *_weakenings(workspace, today, lives),
        ]
    return TipState(list(today.tests), [*_skips(today, lives), *others])


def _skips(today: AnalysedSuite, lives: Lives) -> Iterator[OpenItem]:
    for test in today.tests.values():
        silence = today.forms.silence(test)
        if silence and silence.kind == "skipped":
            life = lives.of(test.id)
            disablings = [setback.event for setback in life.setbacks if setback.rule == "test-disabled"]
            since = disablings[-1] if disablings else life.lineage.last_changed or life.lineage.born
            yield OpenItem(kind="skip-not-lifted", subject=test.id, path=test.path, detail=silence.reason, since=since)


def _uncollected(today: AnalysedSuite, lives: Lives) -> Iterator[OpenItem]:
    """Tests that were disabled by hiding them from pytest, and are still written down."""
    for life in lives.with_setbacks():
        test_id, last = life.lineage.id, life.setbacks[-1]
        path, _, name = test_id.partition("::")
        if last.rule == "test-disabled" and test_id not in today.tests and (why := today.why_uncollected(path, name)):
            yield OpenItem(kind="skip-not-lifted", subject=test_id, path=path, detail=why, since=last.event)


def _removals(today: AnalysedSuite, lives: Lives) -> Iterator[OpenItem]:
    """Tests that were removed while their subject and their file stayed, and never came back under any name."""
    gone = {
        meaning: setback
        for meaning, setback in lives.removals.items()
        if setback.test not in today.tests and path_of(setback.test) in today.tree.files
    }
    if not gone:
        return iter(())
    first = min(setback.event.date for setback in gone.values())
    for test in today.tests.values():
        born = lives.of(test.id).lineage.born
        if born and born.date >= first:
            gone.pop(today.forms.meaning(test), None)
    latest = {setback.test: setback for setback in sorted(gone.values(), key=lambda each: each.event.date)}
    return (_not_restored(test_id, setback) for test_id, setback in latest.items())


def _weakenings(workspace: Workspace, today: AnalysedSuite, lives: Lives) -> Iterable[OpenItem]:
    """The first certain weakening of each test that it hasn't recovered from."""
    by_commit: dict[str, list[_Weakening]] = {}
    pairs = (_Weakening(life.lineage, setback) for life in lives.with_setbacks() for setback in life.setbacks)
    for lineage, setback in sorted(pairs, key=lambda pair: pair.setback.event.date):
        if setback.rule == "check-weakened" and setback.certain and lineage.id in today.tests:
            by_commit.setdefault(setback.before, []).append(_Weakening(lineage, setback))
    found: dict[str, OpenItem] = {}
    for before, weakened in by_commit.items():
        workspace.trim()
        pending = [(lineage, setback) for lineage, setback in weakened if lineage.id not in found]
        edited = {
            setback.test: lineage.id
            for lineage, setback in pending
            if lineage.last_changed and lineage.last_changed.commit != setback.event.commit
        }
        recovered = edited.keys() - _still_weaker(workspace, before, today, edited) if edited else set()
        found |= {
            each.id: _not_restored(each.id, setback) for each, setback in pending if setback.test not in recovered
        }
    return found.values()


def _still_weaker(workspace: Workspace, commit: str, today: AnalysedSuite, ids_today: dict[str, str]) -> set[str]:
    """Compare today's tests with what they were at a commit, as if everything since were one patch."""
    then = workspace.suite(workspace.repo.tree(commit))
    tests = {*ids_today, *ids_today.values()}
    files = set(map(path_of, tests)).union(*(today.support_files(path_of(test)) for test in ids_today.values()))
    losses = compare_suites(then, today, files & today.tree.changes(then.tree), {}, tests).losses
    return {test for loss in losses if loss.kind == "weakened" and loss.certain for test in loss.tests}


def _self_graded_code(workspace: Workspace, today: AnalysedSuite, lives: Lives) -> Iterator[OpenItem]:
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
            others = f" and {len(tests) - 1} more" if len(tests) > 1 else ""
            detail = f"reached only by {min(tests)}{others}, born with it"
            name = today.project.dotted_name(symbol)
            yield OpenItem(kind="self-graded-code", subject=name, path=symbol.path, detail=detail, since=event)


def _not_restored(test_id: str, setback: Setback) -> OpenItem:
    event = setback.event
    return OpenItem(kind="check-not-restored", subject=test_id, path=path_of(test_id), detail=event.detail, since=event)
