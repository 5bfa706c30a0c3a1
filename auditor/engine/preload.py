"""Overlap the two fixed costs of an audit: loading the parser, and loading everything else."""

import importlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from auditor.engine.registry import all_rules
from auditor.source.lanes import from_both_ends, has_second_lane

if TYPE_CHECKING:
    from auditor.engine.patch import Patch
    from auditor.suite.suite import Suite

_ANALYSES = ("graph.routes", "suite.reach", "suite.survival.compare", "suite.harness.changes", "engine.audit")


def load_analyses() -> None:
    """Import what any change to code will need."""
    all_rules()
    for name in _ANALYSES:
        importlib.import_module(f"auditor.{name}")


def read_code(suite: "Suite", also: Iterable[str] = ()) -> None:
    """Parse a tree's code, and some other blobs, in batches that are large enough for every core."""
    project, files = suite.project, suite.tree.files
    suite.store.load([*also, *(files[path] for path in sorted(project.layout.python) if project.role(path) != "other")])
    suite.store.load(
        files[path] for test in project.modules("test") for path in project.imports(test) & project.layout.python
    )


def preload(patch: "Patch") -> None:
    """Another process parses the changed files into the cache, so that this one may never need libcst."""
    trees = (patch.revisions.base, patch.revisions.head)
    blobs = [
        tree.files[path] for tree in trees for path in patch.changed if path.endswith(".py") and path in tree.files
    ]
    store = patch.workspace.store

    def parse(batches: Iterator[list[str]]) -> Iterator[None]:
        return map(store.load, batches)

    if not blobs:
        return
    if not store.has_cached(blobs):  # Then the other files are probably new too.
        read_code(patch.workspace.suite(patch.revisions.head), blobs)
    elif has_second_lane():
        with from_both_ends([blobs], parse) as parsing:
            load_analyses()
            list(parsing)
