"""Importing the analyses takes a quarter of a small audit. Meanwhile another core puts the patch in the cache."""

import contextlib
import sys
from collections.abc import Iterator
from functools import partial

from auditor.git.repository import Repository
from auditor.git.revisions import Revisions
from auditor.parallel import alongside


@contextlib.contextmanager
def warming_cache(repo: Repository, revisions: Revisions) -> Iterator[None]:
    """For the block that imports them."""
    is_imported = "auditor.engine.audit" in sys.modules
    with contextlib.nullcontext() if is_imported else alongside(partial(_warm, repo, revisions)):
        yield


def changed_sources(revisions: Revisions) -> list[str]:
    """The blobs of the changed Python files, on both sides."""
    paths = [path for path in sorted(revisions.head.changes(revisions.base)) if path.endswith(".py")]
    return [tree.files[path] for tree in (revisions.base, revisions.head) for path in paths if path in tree.files]


def _warm(repo: Repository, revisions: Revisions) -> None:
    # The other process imports these at the same time.
    from auditor.collect.commands.known import command_entries, known_commands  # noqa: PLC0415
    from auditor.syntax.store import SyntaxStore  # noqa: PLC0415

    store = SyntaxStore(repo)
    store.load(changed_sources(revisions))
    known_commands(store, command_entries(revisions.base))
