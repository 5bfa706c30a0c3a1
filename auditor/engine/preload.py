"""Load at the start what an audit will need, in batches for every core and before any process is forked."""

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from auditor.engine.registry import all_rules

if TYPE_CHECKING:
    from auditor.collect.suite import Suite
    from auditor.engine.patch import Patch

_ANALYSES = ("reach.routes", "collect.reach", "survival.compare", "harness.changes", "engine.audit")


def load_analyses() -> None:
    """Import what any change to code will need."""
    all_rules()
    for name in _ANALYSES:
        importlib.import_module(f"auditor.{name}")


def read_code(suite: "Suite", also: Iterable[str] = ()) -> None:
    """Parse a tree's code, and some other blobs."""
    project, files = suite.project, suite.tree.files
    suite.store.load([*also, *(files[path] for path in sorted(project.layout.python) if project.role(path) != "other")])
    suite.store.load(
        files[path] for test in project.modules("test") for path in project.imports(test) & project.layout.python
    )


def preload(patch: "Patch") -> None:
    """If no earlier run read any of the changed files, the others are probably new too."""
    trees = (patch.revisions.base, patch.revisions.head)
    blobs = [
        tree.files[path] for tree in trees for path in patch.changed if path.endswith(".py") and path in tree.files
    ]
    if blobs and not patch.workspace.store.has_cached(blobs):
        read_code(patch.workspace.suite(patch.revisions.head), blobs)
