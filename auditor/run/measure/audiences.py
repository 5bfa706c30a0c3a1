"""Who can be asked about one statement: on the patch's code, or on the base's for what the patch removes."""

import asyncio
import posixpath
from collections.abc import Iterable, Sequence, Set
from functools import cached_property

from msgspec.structs import replace

from auditor.changes.model import ChangedStatement
from auditor.engine.run_results import Rank
from auditor.run.measure.attempts import Attempts
from auditor.run.measure.baseline import Candidate, Candidates
from auditor.run.measure.data_breaks import data_switchboard
from auditor.run.measure.rounds import SLOW_SECONDS, Round, by_server, in_batches, likeliest_first, rounds_of, words_in
from auditor.run.process.events import Switch, Switchboard
from auditor.run.process.overlay import Side
from auditor.run.process.runner import Runner
from auditor.run.process.trial import CaseResult
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import file_of

FIRST_SURVEY = 24


class Audience:
    """The cases whose run on one side's code is known."""

    side: Side = "head"

    def __init__(self, runner: Runner, attempts: Attempts, statement: ChangedStatement, known: Candidates) -> None:
        self._runner, self._attempts, self._statement = runner, attempts, statement
        self._point = runner.watchlist.statements[statement]
        self._known = known
        self._is_cached: dict[TrialServer, bool] = {}  # its result outlives the test that first executes it

    @property
    def board(self) -> Switchboard:
        if self._statement.kind == "data":
            return self._data_board
        return self._runner.boards[self.side].get(self._point) or Switchboard(point=self._point)

    @cached_property
    def _words(self) -> frozenset[str]:
        statement, revisions = self._statement, self._runner.patch.revisions
        lines = []
        if statement.kind != "data":
            tree = revisions.base if statement.change == "deleted" else revisions.head
            lines = tree.read(statement.path).splitlines()[statement.line - 1 : statement.end_line]
        source = b" ".join(lines).decode(errors="replace")
        return words_in(f"{posixpath.basename(statement.path)} {statement.symbol.qualname} {statement.name} {source}")

    @cached_property
    def _data_board(self) -> Switchboard:
        statement, revisions = self._statement, self._runner.patch.revisions
        if statement.change == "deleted":
            return data_switchboard(self._point, revisions.base.read(statement.path), None)
        old_text = revisions.base.read(statement.base_path or statement.path) if statement.change == "changed" else None
        return data_switchboard(self._point, revisions.head.read(statement.path), old_text)

    async def prepare(self, rank: Rank, thorough: bool) -> None:
        """A cache hides a statement from all tests but the first. Running one test twice shows whether there is one."""
        if not thorough or self.board.on_import:
            return
        servers = {each.server for each in self._known.by_rank[rank]} - self._is_cached.keys()
        executors = [each for each in self._known.by_point[self._point] if each.server in servers]
        for group in by_server(executors):
            # The case that runs the most of the change also answers for the most other statements.
            widest = min(group, key=lambda each: (each.seconds > SLOW_SECONDS, -len(each.points)))
            repeats = await self._attempts.second_run(widest)
            self._is_cached[widest.server] = any(self._point not in each.points for each in repeats)

    def executors(self, rank: Rank) -> list[Candidate]:
        return [*self._known.running(self._point, rank), *self._after_import(rank, self._point)]

    def rounds(self, switch: Switch, rank: Rank) -> list[Round]:
        symbol, point = self._statement.symbol, switch.point
        direct = [] if self.board.on_import else self._known.running(point, rank)
        cached = {each.server for each in self._known.by_point[point] if self._is_cached.get(each.server)}
        behind_cache = self._dependent(each for each in self._known.served_by(cached, rank) if point not in each.points)
        after_import = self._after_import(rank, point)
        function = self._runner.watchlist.functions.get(symbol, "")
        return [
            *rounds_of(likeliest_first(direct, self._words, point), fresh=False),
            *rounds_of(likeliest_first(after_import, self._words, function), fresh=True),
            *rounds_of(likeliest_first(behind_cache, self._words, function), fresh=False),
        ]

    def _after_import(self, rank: Rank, point: str) -> list[Candidate]:
        """What runs on import runs once, for every test that comes to depend on it."""
        servers = {server for server in self._known.servers if point in server.on_import}
        if self.board.on_import:  # A test may be the first to import its module.
            servers |= {each.server for each in self._known.by_point[point]}
        return self._dependent(self._known.served_by(servers, rank))

    def _dependent(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        function = self._runner.watchlist.functions.get(self._statement.symbol)
        if function and self._statement.kind == "default":
            return [each for each in candidates if function in each.points]
        return [
            each for each in candidates if each.test is None or function in each.points or each.test in self._reaching
        ]

    @cached_property
    def _reaching(self) -> Set[str]:
        patch, symbol = self._runner.patch, self._statement.symbol
        reaching = patch.statically_reaching(symbol)
        # A file that was opened on import was opened by something, whatever the call graph knows.
        return patch.head.tests.keys() if self._statement.kind == "data" and not reaching else reaching


class BaseRuns:
    """Runs cases on the base, each at most once and only when some statement needs it."""

    def __init__(self, attempts: Attempts) -> None:
        self._attempts = attempts
        self._files: dict[TrialServer, set[str]] = {}
        self._servers: dict[TrialServer, TrialServer | None] = {}
        self._runs: dict[Candidate, asyncio.Task[dict[Candidate, CaseResult]]] = {}
        self._on_base: dict[Candidate, Candidate] = {}

    def expect(self, candidates: Iterable[Candidate]) -> None:
        """Call this for every case before asking for any, so that each server collects just once."""
        for each in candidates:
            self._files.setdefault(each.server, set()).add(file_of(each.case))

    async def results(self, candidates: Sequence[Candidate], thorough: bool) -> dict[Candidate, CaseResult]:
        """By each case's counterpart on the base."""
        for group in by_server(each for each in candidates if each not in self._runs):
            group.sort(key=lambda each: each.server.place_of(each.case))
            for batch in in_batches(group):
                self._runs |= dict.fromkeys(batch, asyncio.create_task(self._run(batch, thorough)))
        found = {}
        for each in candidates:
            if result := (await asyncio.shield(self._runs[each])).get(each):
                found[self._on_base[each]] = result
        return found

    async def _run(self, batch: Sequence[Candidate], thorough: bool) -> dict[Candidate, CaseResult]:
        at_head = next(each.server for each in batch)
        if at_head not in self._servers:
            self._servers[at_head] = at_head.for_base(self._files[at_head])
        server = self._servers[at_head]
        if server is None:
            return {}
        results = await self._attempts.run_unbroken(server, [each.case for each in batch], priority=(thorough, 0))
        for result in results:
            each = batch[result.position]
            self._on_base[each] = replace(each, server=server, points=result.points, seconds=result.seconds)
        return {batch[result.position]: result for result in results}


class BaseAudience(Audience):
    """Only cases that still pass on the patch are asked, and of those the ones that may have run the statement."""

    side: Side = "base"

    def __init__(
        self,
        runner: Runner,
        attempts: Attempts,
        statement: ChangedStatement,
        pool: Sequence[Candidate],
        base_runs: BaseRuns,
    ) -> None:
        super().__init__(runner, attempts, statement, Candidates(()))
        function = runner.watchlist.functions.get(statement.symbol, "")
        self._pool, self._base_runs = likeliest_first(pool, self._words, function), base_runs
        self._results: dict[Candidate, CaseResult] = {}
        base_runs.expect(pool)

    async def prepare(self, rank: Rank, thorough: bool) -> None:
        pool = [each for each in self._pool if each.rank == rank]
        self._results |= await self._base_runs.results(pool if thorough else pool[:FIRST_SURVEY], thorough)
        self._known = Candidates([each for each, result in self._results.items() if result.outcome == "passed"])
        await super().prepare(rank, thorough)

    def failures(self) -> dict[Candidate, CaseResult]:
        """The cases that ran the statement on the base and failed there, though they pass without it."""
        return {
            each: result
            for each, result in self._results.items()
            if result.outcome in ("objected", "crashed") and self._point in {*each.points, *each.server.on_import}
        }

    def _dependent(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return list(candidates)
