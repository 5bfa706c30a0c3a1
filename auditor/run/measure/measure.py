"""Measure every changed statement within the time budget."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from auditor.changes.model import ChangedStatement
from auditor.collect.reach import Reach
from auditor.engine.run_results import Measurement, Rank, Unmeasured
from auditor.run.measure.attempts import Attempts
from auditor.run.measure.audiences import Audience, BaseAudience, BaseRuns
from auditor.run.measure.baseline import Baseline, Candidate
from auditor.run.measure.search import RANKS, StatementSearch
from auditor.run.process.progress import stage
from auditor.run.process.runner import Runner
from auditor.run.process.trial_server import ServerLost
from auditor.run.voters.voters import origins

MIN_BUDGET_SECONDS = 120
BUDGET_IN_RUNS = 0.25  # on top of the minimum


def measure(runner: Runner, baseline: Baseline, seconds_so_far: float) -> dict[ChangedStatement, Measurement]:
    chosen = (runner.options.budget, runner.patch.policy.verify.budget)
    default = MIN_BUDGET_SECONDS + BUDGET_IN_RUNS * seconds_so_far
    budget = next((each for each in chosen if each is not None), default)
    measuring = _Measuring(runner, baseline)
    with stage("Breaking the changed statements") as advance:
        endings = asyncio.run(_run_all(measuring.searches, budget, advance))
    return {statement: measuring.conclude(statement, endings.get(statement)) for statement in measuring.searches}


async def _run_all(
    searches: Mapping[ChangedStatement, StatementSearch], budget: float, advance: Callable[[int, int], None]
) -> dict[ChangedStatement, Unmeasured]:
    """Returns why each search that did not finish was stopped."""
    stopped: dict[ChangedStatement, Unmeasured] = dict.fromkeys(searches, "budget")
    finished = 0

    async def run(statement: ChangedStatement) -> None:
        nonlocal finished
        try:
            await searches[statement].run()
            del stopped[statement]
        except ServerLost:
            stopped[statement] = "untrusted"
        finished += 1
        advance(finished, len(searches))

    advance(0, len(searches))
    try:
        async with asyncio.timeout(budget):
            await asyncio.gather(*map(run, searches))
    except TimeoutError:
        pass
    return stopped


class _Measuring:
    def __init__(self, runner: Runner, baseline: Baseline) -> None:
        self._runner, self._baseline = runner, baseline
        self._attempts = Attempts(runner)
        self._base_runs = BaseRuns(self._attempts)
        self.searches = {
            statement: StatementSearch(self._attempts, statement, self._audiences(statement))
            for statement in runner.watchlist.statements
        }

    def _audiences(self, statement: ChangedStatement) -> dict[Rank, Audience]:
        at_head = Audience(self._runner, self._attempts, statement, self._baseline.candidates)
        if statement.change == "deleted":
            return dict.fromkeys(RANKS, self._on_base(statement, self._may_have_run(statement)))
        if not at_head.board.only_removes:
            return dict.fromkeys(RANKS, at_head)
        # What is left of the statement says nothing about the part that went.
        on_base = self._on_base(statement, [*at_head.executors("property"), *at_head.executors("voter")])
        return {"property": on_base, "voter": on_base, "non-voter": at_head}

    def _on_base(self, statement: ChangedStatement, pool: Sequence[Candidate]) -> BaseAudience:
        return BaseAudience(self._runner, self._attempts, statement, pool, self._base_runs)

    def _may_have_run(self, deleted: ChangedStatement) -> list[Candidate]:
        """Those that still call its function; or if none do, those that reached it on the base."""
        patch, candidates = self._runner.patch, self._baseline.candidates.all
        function = self._runner.watchlist.functions.get(deleted.symbol)
        callers = [each for each in candidates if function in each.points]
        if callers and not any(function in each.server.on_import for each in callers):
            return callers
        reaching = self._base_reach.tests_reaching(deleted.symbol)
        return [
            each
            for each in candidates
            if each.test is None
            or each.test not in patch.base.tests
            or function in each.points
            or not reaching.isdisjoint(origins(patch, each.test))
        ]

    @cached_property
    def _base_reach(self) -> Reach:
        return Reach(self._runner.patch.base)

    def conclude(self, statement: ChangedStatement, stopped: Unmeasured | None) -> Measurement:
        search = self.searches[statement]
        executors = {rank: search.audiences[rank].executors(rank) for rank in RANKS}
        ranks = [search.notice.rank] if search.notice else RANKS
        survivors = tuple(dict.fromkeys(each for rank in ranks for each in search.survivors.get(rank, ())))
        if not search.notice and self._is_rejected(statement):  # A test that already fails is asked about no break.
            stopped, survivors = "rejected", ()
        elif not (stopped or search.notice or survivors):
            stopped = self._why_no_answer(statement, is_executed=any(executors.values()))
        return Measurement(
            properties=frozenset(name for each in executors["property"] for name in each.properties),
            voters=frozenset(each.test for each in (*executors["property"], *executors["voter"]) if each.test),
            non_voters=frozenset(each.test for each in executors["non-voter"] if each.test),
            notice=search.notice,
            survivors=survivors,
            unmeasured=stopped,
        )

    def _is_rejected(self, statement: ChangedStatement) -> bool:
        watchlist, rejected = self._runner.watchlist, self._baseline.rejected
        if statement.change == "deleted" or statement.kind != "statement":  # It is not run as a part of the body.
            return watchlist.functions.get(statement.symbol) in rejected
        if not self.searches[statement].audiences["non-voter"].board.on_import:
            return watchlist.statements[statement] in rejected
        if self._baseline.has_failing_property:
            return True
        failing = self._baseline.failing_tests
        return bool(failing) and not failing.isdisjoint(self._runner.patch.statically_reaching(statement.symbol))

    def _why_no_answer(self, statement: ChangedStatement, is_executed: bool) -> Unmeasured | None:
        """None if that is the answer: no test executes it, or only those that can't vouch for it."""
        point, search = self._runner.watchlist.statements[statement], self.searches[statement]
        if self._baseline.brought_down or any(point in points for points in self._runner.unseen.values()):
            return "unseen"
        if search.met_unreliable_test:
            return "untrusted"
        if is_executed and statement.values_only:
            return None
        if is_executed:
            return "part-not-run" if search.misses_every_break() else "no-break"
        return "untrusted" if point in self._baseline.run_by_own_failures else None
