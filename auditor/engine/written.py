"""Which tests an earlier commit wrote, and which of them are unchanged in a later suite."""

from collections.abc import Iterator
from functools import partial

from auditor.changes.renames import find_renames
from auditor.engine.workspace import Workspace
from auditor.git.commits import Commit
from auditor.git.tree import Tree
from auditor.records.node_ids import path_of, qualname_of
from auditor.survival.compare import compare_suites
from auditor.survival.reasons import Reason
from auditor.survival.unaffected import have_same_code
from auditor.symbolic.session.suite import AnalysedSuite

_Digests = dict[str, list[str]]  # by test id

# What an edit to a shared fixture or fake does to a test while leaving what it expects alone.
_SET_UP_ONLY = frozenset(
    {
        Reason.SETUP_CHANGED,
        Reason.SETUP_ADDED,
        Reason.SETUP_DROPPED,
        Reason.OTHER_SUBJECT,
        Reason.OTHER_CALL,
        Reason.FIXTURE_SHARED,
        Reason.SHARED_FIXTURE_ALTERED,
    }
)


def surviving_work(workspace: Workspace, commit: Commit, later: AnalysedSuite) -> Iterator[tuple[str, str]]:
    """The id in `later` of each test that `commit` wrote, with the file that it was written in."""
    written = workspace.results.once(("written", commit.id), _Digests, partial(_written_by, workspace, commit))
    missing: dict[str, str] = {}  # each digest that is no longer under its old id, with its old file
    for test_id, digests in written.items():
        path = path_of(test_id)
        if test_id in later.tests and any(each in digests for each in _digests(later, test_id)):
            yield test_id, path
        else:
            missing |= dict.fromkeys(digests, path)
    if not missing:
        return
    for test_id in _named_since(workspace.repo.tree(commit.id), later):
        if origin := next(filter(None, map(missing.get, _digests(later, test_id))), None):
            yield test_id, origin


def _digests(suite: AnalysedSuite, test_id: str) -> Iterator[str]:
    """A test is still its author's while either lasts: its code, if a fixture changes, or its meaning, if tidied."""
    test = suite.tests[test_id]
    if test.definition and not test.doctest:
        yield test.definition.digest
    yield suite.forms.meaning(test)


def _written_by(workspace: Workspace, commit: Commit) -> _Digests:
    """The tests that a commit added or rewrote. A merge writes what no parent had."""
    workspace.collect_garbage()
    repo = workspace.repo
    parents = [repo.tree(parent) for parent in commit.parents] or [repo.empty_tree()]
    first, *others = (_written_between(workspace, parent, repo.tree(commit.id)) for parent in parents)
    return {test_id: first[test_id] for test_id in sorted(first) if all(test_id in other for other in others)}


def _written_between(workspace: Workspace, old: Tree, new: Tree) -> _Digests:
    changed = new.changes(old)
    before, after = workspace.suite(old), workspace.suite(new)
    survival = compare_suites(before, after, changed, find_renames(before.project, after.project, changed))
    expect_otherwise = {test for loss in survival.losses if loss.reason not in _SET_UP_ONLY for test in loss.tests}
    written = {}
    for test_id, fate in survival.fates.items():
        test, origins = after.tests[test_id], [before.tests[origin] for origin in fate.origins]
        is_unedited = not test.doctest and any(have_same_code(origin, test) for origin in origins)
        is_only_set_up_anew = fate.kind == "undermined" and expect_otherwise.isdisjoint(fate.origins)
        if is_unedited and (is_only_set_up_anew or (fate.kind == "kept" and not fate.gained_checks)):
            continue
        if all(before.forms.meaning(origin) != after.forms.meaning(test) for origin in origins):
            written[test_id] = list(_digests(after, test_id))
    return written


def _named_since(then: Tree, later: AnalysedSuite) -> Iterator[str]:
    """The tests that may be older ones renamed or moved. Only these need their meaning worked out."""
    for path in sorted(later.tree.changes(then).intersection(later.test_files)):
        module = later.store.module(then.files[path]) if path in then.files and path.endswith(".py") else None
        for test in later.tests_in(path):
            if module is None or not module.find(qualname_of(test.id)):
                yield test.id
