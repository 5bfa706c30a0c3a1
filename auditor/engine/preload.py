"""Load at the start what an audit will need, in batches for every core and before any process is forked."""

from collections.abc import Iterable

from auditor.collect.suite import Suite
from auditor.engine.diff import Diff
from auditor.engine.warming import changed_sources


def read_code(suite: Suite, also: Iterable[str] = ()) -> None:
    """Parse a tree's code, and some other blobs."""
    project, files = suite.project, suite.tree.files
    suite.store.load([*also, *(files[path] for path in sorted(project.layout.python) if project.role(path) != "other")])
    suite.store.load(
        files[path] for test in project.modules("test") for path in project.imports(test) & project.layout.python
    )


def preload(diff: Diff) -> None:
    """Parse the changed files, and for a report that lists every test, the others too unless an earlier run did."""
    blobs = changed_sources(diff.revisions)
    if diff.options.with_tests and blobs and not _is_mostly_cached(diff):
        read_code(diff.workspace.suite(diff.revisions.head), blobs)
    diff.workspace.store.load(blobs)


def _is_mostly_cached(diff: Diff) -> bool:
    blobs = {blob for path, blob in diff.revisions.head.files.items() if path.endswith(".py")}
    return 2 * len(diff.workspace.store.cached(blobs)) > len(blobs)
