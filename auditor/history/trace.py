"""One test's lineage, found by auditing only the commits that edited it, or the test code that it uses."""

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
    """Follow a test at `tip` back through renames, splits and merges.

    Of the changes to its fixtures and helpers, it looks no further back than the latest that altered the test.
    """
    records = {each.change.head: each for each in _records_back_from(workspace, tip, test_id, with_support=True)}
    oldest_first = workspace.repo.attempt("rev-list", "--topo-order", "--reverse", tip).output.decode().split()
    return Lives([records[commit] for commit in oldest_first if commit in records]).lineage(test_id)


def _records_back_from(workspace: Workspace, tip: str, test_id: str, with_support: bool) -> Iterator[Record]:
    suite = workspace.suite(workspace.repo.tree(tip))
    test = suite.tests.get(test_id)
    if test is None:
        return
    own = _places_of(test)
    support = suite.forms.form(test).symbols if with_support else set()
    paths = sorted({place.path for place in own | support})
    for commit in workspace.repo.commits("--topo-order", "--no-merges", tip, "--", *paths):
        if commit.parents and not any(_edited(workspace, commit, place) for place in own | support):
            continue
        (record,) = cached_records(workspace, [WalkStep(commit)], Options())
        yield record
        edit = next((edit for edit in record.edits if edit.test == test_id), None)
        if edit is None:
            continue
        if edit.kind == "support":
            support = set()
        if edit.ancestors != (test_id,):
            for ancestor in edit.ancestors:
                yield from _records_back_from(workspace, record.change.base or "", ancestor, bool(support))
            return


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
