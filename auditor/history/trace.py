"""One test's lineage, found by auditing only the commits that edited its text."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.engine.options import Options
from auditor.engine.workspace import Workspace
from auditor.git.commits import Commit
from auditor.history.lives import Lives
from auditor.history.record import Record
from auditor.history.result import Lineage
from auditor.history.steps import WalkStep
from auditor.history.workers import cached_records
from auditor.project.symbol import Symbol


def trace_test(workspace: Workspace, tip: str, test_id: str) -> Lineage:
    """Follow a test at `tip` back through renames and moves. An edit to a fixture or helper alone is not seen."""
    records: list[Record] = []
    start: tuple[str, str] | None = tip, test_id
    while start:
        commit, name = start
        start = None
        for record in _edits(workspace, commit, name):
            records.append(record)
            if name in record.moved and name not in record.moved[name] and record.change.base:
                start = record.change.base, record.moved[name][0]
            if start or name in record.born:
                break
    return Lives(reversed(records)).of(test_id).lineage


def _edits(workspace: Workspace, tip: str, test_id: str) -> Iterator[Record]:
    test = workspace.suite(workspace.repo.tree(tip)).tests.get(test_id)
    if test is None:
        return
    places = _places_of(test)
    for commit in workspace.repo.commits("--topo-order", "--no-merges", tip, "--", *{place.path for place in places}):
        if not commit.parents or any(_edited(workspace, commit, place) for place in places):
            yield from cached_records(workspace, [WalkStep(commit)], Options())


def _places_of(test: Test) -> set[Symbol]:
    """The definitions that hold its text. An inherited test also depends on the class that inherits it."""
    function = test.function
    if function and function.path == test.path and len(test.classes) == function.qualname.count("."):
        return {function}
    _, _, name = test.id.partition("::")
    outermost, _, _ = name.partition("::")
    return {Symbol(test.path, outermost), function or Symbol(test.path, "")}


def _edited(workspace: Workspace, commit: Commit, place: Symbol) -> bool:
    before, after = (workspace.repo.tree(each).files.get(place.path) for each in (commit.parents[0], commit.id))
    if before is None or after is None or not place.qualname:
        return before != after
    old, new = ([each.node for each in workspace.store.module(blob).find(place.qualname)] for blob in (before, after))
    return old != new
