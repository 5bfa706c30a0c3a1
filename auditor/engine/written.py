"""Which tests an earlier commit wrote, and which of them are unchanged in a later suite."""

from collections.abc import Iterator
from functools import partial

from auditor.changes.renames import find_renames
from auditor.engine.workspace import Workspace
from auditor.git.commits import Commit
from auditor.git.tree import Tree
from auditor.records.node_ids import path_of, qualname_of
from auditor.survival.compare import compare_suites
from auditor.symbolic.session.suite import AnalysedSuite


def surviving_work(workspace: Workspace, commit: Commit, later: AnalysedSuite) -> Iterator[tuple[str, str]]:
    """The id in `later` of each test that `commit` wrote, with the file that it was written in."""
    written = workspace.results.once(("written", commit.id), dict[str, str], partial(_written_by, workspace, commit))
    missing = {}  # each meaning that is no longer under its old id, with its old file
    for test_id, meaning in written.items():
        path = path_of(test_id)
        if test_id in later.tests and later.forms.meaning(later.tests[test_id]) == meaning:
            yield test_id, path
        else:
            missing[meaning] = path
    if not missing:
        return
    for test_id in _named_since(workspace.repo.tree(commit.id), later):
        if origin := missing.get(later.forms.meaning(later.tests[test_id])):
            yield test_id, origin


def _written_by(workspace: Workspace, commit: Commit) -> dict[str, str]:
    """The tests to which a commit gave a new meaning, with that meaning. A merge writes what no parent had."""
    workspace.collect_garbage()
    repo = workspace.repo
    parents = [repo.tree(parent) for parent in commit.parents] or [repo.empty_tree()]
    first, *others = (_new_meanings(workspace, parent, repo.tree(commit.id)) for parent in parents)
    return {test_id: first[test_id] for test_id in sorted(first) if all(test_id in other for other in others)}


def _new_meanings(workspace: Workspace, old: Tree, new: Tree) -> dict[str, str]:
    changed = new.changes(old)
    before, after = workspace.suite(old), workspace.suite(new)
    test_changes = compare_suites(before, after, changed, find_renames(before.project, after.project, changed)).fates
    meanings = {test_id: after.forms.meaning(after.tests[test_id]) for test_id in test_changes}
    return {
        test_id: meaning
        for test_id, meaning in meanings.items()
        if all(before.forms.meaning(before.tests[origin]) != meaning for origin in test_changes[test_id].origins)
    }


def _named_since(then: Tree, later: AnalysedSuite) -> Iterator[str]:
    """The tests that may be older ones renamed or moved. Only these need their meaning worked out."""
    for path in sorted(later.tree.changes(then).intersection(later.test_files)):
        module = later.store.module(then.files[path]) if path in then.files and path.endswith(".py") else None
        for test in later.tests_in(path):
            if module is None or not module.find(qualname_of(test.id)):
                yield test.id
