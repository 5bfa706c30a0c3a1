"""`auditor history` from end to end: the steps, a record for each, and what they add up to."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from msgspec import Struct

from auditor.engine.options import Options
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.git.tree import Tree
from auditor.history.lives import Lives
from auditor.history.record import Record
from auditor.history.result import History, OpenItem, Unit
from auditor.history.steps import Step, find_steps, parse_range
from auditor.history.trends import find_trends
from auditor.records.policy import load_policy
from auditor.records.records import load_records

# Given the records as they are worked out and how many there will be, it passes them on.
Progress = Callable[[Iterator[Record], int], Iterator[Record]]


class Selection(Struct, frozen=True, kw_only=True):
    range: str = "HEAD"
    unit: Unit = "pr"
    limit: int | None = None
    since: date | None = None


class _Today(Struct):
    tests: list[str]
    open: list[OpenItem]


def replay_history(
    repo: Repository, selection: Selection, options: Options, progress: Progress | None = None
) -> History:
    """`options.today` says which freezes are overdue. Each change is judged on its own day."""
    span = parse_range(repo, selection.range)
    steps = find_steps(repo, span, selection.unit, selection.limit, selection.since)
    workspace = Workspace(repo)
    overdue = list(_overdue_freezes(repo.tree(span.tip), options))  # First, since it refuses a bad `--ledgers`.
    records = records_of(workspace, steps, options, progress)
    lives = Lives(reversed(records))
    question = ("today", span.tip, [(each.change.head, each.change.verdict) for each in records])
    today = workspace.results.once(question, _Today, lambda: _today(workspace, span.tip, lives))
    changes = tuple(record.change for record in records)
    return History(
        repository=(repo.root or repo.common_dir.parent / repo.common_dir.name.removesuffix(".git")).name,
        range=selection.range,
        tip=span.tip,
        unit=selection.unit,
        changes=changes,
        trends=find_trends(changes),
        tests=tuple(lives.of(test).lineage for test in today.tests),
        open=tuple(sorted([*today.open, *overdue], key=lambda item: (item.kind, item.subject))),
    )


def records_of(
    workspace: Workspace, steps: Sequence[Step], options: Options, progress: Progress | None = None
) -> list[Record]:
    """One for each step, from the cache where it can be."""
    memory = workspace.results if options.ledgers is None else None  # Held-out ledgers can change under one name.
    known = memory.recall((("change", step.commit.id, step.repeats) for step in steps), Record) if memory else []
    records = {record.change.head: record for record in known}
    if pending := [step for step in steps if step.commit.id not in records]:
        from auditor.history.workers import judge_all

        with contextlib.closing(judge_all(workspace, pending, options)) as fresh:
            for record in progress(fresh, len(pending)) if progress else fresh:
                records[record.change.head] = record
                if memory and record.lasting:
                    memory.keep([(("change", record.change.head, record.repeats), record)])
    return [records[step.commit.id] for step in steps]


def _today(workspace: Workspace, tip: str, lives: Lives) -> _Today:
    from auditor.history.still_open import find_open

    suite = workspace.suite(workspace.repo.tree(tip))
    return _Today(list(suite.tests), find_open(workspace, suite, lives))


def _overdue_freezes(tree: Tree, options: Options) -> Iterator[OpenItem]:
    for freeze in load_records(tree, load_policy(tree), options.ledgers).freezes:
        if freeze.state(options.today) == "expired":
            detail = f"its freeze ended on {freeze.entry.freeze_until}"
            yield OpenItem(kind="freeze-overdue", subject=freeze.subject, path=freeze.path, detail=detail)
