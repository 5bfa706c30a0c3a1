"""Auditing many changes, on several processes where that pays."""

import contextlib
import importlib
from collections.abc import Generator, Iterable, Iterator, Sequence

from auditor.engine.options import Options
from auditor.engine.preload import read_code
from auditor.engine.registry import all_rules
from auditor.engine.workspace import Workspace
from auditor.errors import AuditError
from auditor.history.audit_change import audit_change
from auditor.history.record import Record
from auditor.history.steps import WalkStep
from auditor.history.walk import records_of
from auditor.parallel import count_cores, map_from_both_ends

PARALLEL_FROM = 12  # A second process has to build its own graph, which fewer changes don't repay.
_MAX_PAIRS = 2
_MAX_DEFINITIONS = 24_000  # in all processes, each of which holds a graph and suites of its own


def cached_records(workspace: Workspace, steps: Sequence[WalkStep], options: Options) -> list[Record]:
    """A record for each step, in order. Only those that are not in the cache are audited."""
    return records_of(workspace.results, steps, options, lambda pending: audit_changes(workspace, pending, options))


def audit_changes(workspace: Workspace, steps: Sequence[WalkStep], options: Options) -> Generator[Record, None, None]:
    """A record for each step, in no set order. Neighbouring steps go to the same process, which keeps them cheap."""
    done: set[str] = set()
    if pairs := min(len(steps) // PARALLEL_FROM, count_cores() // 2, _MAX_PAIRS):
        all_rules()  # Import these once, before the fork.
        importlib.import_module("auditor.reach.routes")
        # Most of one tree's definitions are in every other, and all processes need them.
        with contextlib.suppress(AuditError):  # The change itself will report it.
            read_code(workspace.suite(workspace.repo.tree(steps[0].commit.id)))
    if pairs := min(pairs, pairs_that_fit(workspace)):
        with map_from_both_ends(steps, lambda some: audit_in_turn(workspace, some, options), pairs) as records:
            for record in records:
                done.add(record.change.head)
                yield record
    yield from audit_in_turn(workspace, (step for step in reversed(steps) if step.commit.id not in done), options)


def pairs_that_fit(workspace: Workspace) -> int:
    """How many pairs of processes there is memory for, going by the code that has been parsed."""
    return _MAX_DEFINITIONS // (2 * workspace.store.size or 1)


def audit_in_turn(workspace: Workspace, steps: Iterable[WalkStep], options: Options) -> Iterator[Record]:
    for step in steps:
        yield audit_change(workspace, step, options)
        workspace.trim()
