"""Overlap the two fixed costs of an audit: loading the parser, and loading everything else."""

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from auditor.engine.registry import all_rules
from auditor.source.lanes import from_both_ends, has_second_lane

if TYPE_CHECKING:
    from auditor.engine.patch import Patch

_ANALYSES = ("graph.routes", "suite.reach", "suite.survival.compare", "suite.harness.changes", "engine.audit")


def load_analyses() -> None:
    """Import what any change to code will need."""
    all_rules()
    for name in _ANALYSES:
        importlib.import_module(f"auditor.{name}")


def preload(patch: "Patch") -> None:
    """Another process parses the changed files into the cache, so that this one may never need libcst."""
    trees = (patch.revisions.base, patch.revisions.head)
    blobs = [
        tree.files[path] for tree in trees for path in patch.changed if path.endswith(".py") and path in tree.files
    ]
    store = patch.workspace.store

    def parse(batches: Iterator[list[str]]) -> Iterator[None]:
        return map(store.load, batches)

    # With a cold cache this process has all the other files to parse anyway.
    if has_second_lane() and store.has_cached(blobs):
        with from_both_ends([blobs], parse) as parsing:
            load_analyses()
            list(parsing)
