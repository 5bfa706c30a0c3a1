"""Judging many changes, on two processes where that pays."""

import contextlib
from collections.abc import Generator, Iterator, Sequence

from auditor.engine.history.judge import judge
from auditor.engine.history.record import Record
from auditor.engine.history.steps import Step
from auditor.engine.options import Options
from auditor.engine.preload import load_analyses
from auditor.engine.workspace import Workspace
from auditor.errors import AuditError
from auditor.source.lanes import from_both_ends, has_second_lane

PARALLEL_FROM = 12  # A second process has to build its own graph, which fewer changes don't repay.
_CHANGES_BETWEEN_TRIMS = 100


def judge_all(workspace: Workspace, steps: Sequence[Step], options: Options) -> Generator[Record, None, None]:
    """A record for each step, in no set order. Neighbouring steps go to the same process, which keeps them cheap."""
    done: set[str] = set()
    if len(steps) >= PARALLEL_FROM and has_second_lane():
        load_analyses()
        _read_shared_code(workspace, steps[0])
        with from_both_ends(steps, lambda some: _lane(workspace, some, options)) as records:
            for record in records:
                done.add(record.change.head)
                yield record
    yield from _lane(workspace, (step for step in reversed(steps) if step.commit.id not in done), options)


def _lane(workspace: Workspace, steps: Iterator[Step], options: Options) -> Iterator[Record]:
    for count, step in enumerate(steps, 1):
        yield judge(workspace, step, options)
        if count % _CHANGES_BETWEEN_TRIMS == 0:
            workspace.trim()


def _read_shared_code(workspace: Workspace, step: Step) -> None:
    """Parse one tree before the fork. Most of its definitions are in every other, and both processes need them."""
    with contextlib.suppress(AuditError):  # The change itself will report it.
        suite = workspace.suite(workspace.repo.tree(step.commit.id))
        sources = (path for path in suite.tree.files if path.endswith(".py") and suite.project.role(path) != "other")
        workspace.store.load(suite.tree.files[path] for path in sources)
