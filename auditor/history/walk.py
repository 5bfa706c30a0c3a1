"""`auditor history` from end to end: the steps, a record for each, and what they add up to."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from datetime import date
from functools import partial

from msgspec import Struct

from auditor.engine.options import Options
from auditor.engine.result_cache import ResultCache
from auditor.git.repository import Repository
from auditor.history.freezes import overdue_freezes
from auditor.history.record import Record, TipState
from auditor.history.result import History, Unit
from auditor.history.steps import WalkStep, find_steps, parse_range
from auditor.history.trends import find_trends

# The two expensive parts are passed in, so that a history that is wholly in the cache need not import the analyses.
AuditSteps = Callable[[Sequence[WalkStep]], Generator[Record, None, None]]
InspectTip = Callable[[str, Sequence[Record]], TipState]  # the records come oldest first


class HistoryRequest(Struct, frozen=True, kw_only=True):
    range: str = "HEAD"
    unit: Unit = "pr"
    limit: int | None = None
    since: date | None = None


def replay_history(
    repo: Repository, request: HistoryRequest, options: Options, audit_steps: AuditSteps, inspect_tip: InspectTip
) -> History:
    """`options.today` says which freezes are overdue. Each change is judged on its own day."""
    span = parse_range(repo, request.range)
    steps = find_steps(repo, span, request.unit, request.limit, request.since)
    overdue = list(overdue_freezes(repo, span.tip, options))  # First, since it refuses a bad `--ledgers`.
    cache = ResultCache.of(repo)
    records = records_of(cache, steps, options, audit_steps)
    question = ("today", span.tip, [(each.change.head, each.change.verdict) for each in records])
    today = partial(inspect_tip, span.tip, records[::-1])
    tip = today() if options.ledgers else cache.once(question, TipState, today)
    changes = tuple(record.change for record in records)
    return History(
        repository=(repo.root or repo.common_dir.parent / repo.common_dir.name.removesuffix(".git")).name,
        range=request.range,
        tip=span.tip,
        unit=request.unit,
        changes=changes,
        trends=find_trends(changes),
        tests=tip.tests,
        open=tuple(sorted([*tip.open, *overdue], key=lambda item: (item.kind, item.subject))),
        own_word=tip.own_word,
    )


def records_of(
    cache: ResultCache, steps: Sequence[WalkStep], options: Options, audit_steps: AuditSteps
) -> list[Record]:
    """One for each step, from the cache where it can be."""
    is_cacheable = options.ledgers is None  # Held-out ledgers can change under the same name.
    records: dict[str, Record] = {}
    if is_cacheable:
        for with_chains in {True, options.with_chains}:  # A record with chains does for any format.
            known = cache.recall((("change", step.commit.id, step.repeats, with_chains) for step in steps), Record)
            records |= {record.change.head: record for record in known}
    if pending := [step for step in steps if step.commit.id not in records]:
        with contextlib.closing(audit_steps(pending)) as fresh:
            for record in fresh:
                records[record.change.head] = record
                if is_cacheable and record.lasting:
                    cache.keep([(("change", record.change.head, record.repeats, options.with_chains), record)])
    return [records[step.commit.id] for step in steps]
