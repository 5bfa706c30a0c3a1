"""Find the strongest test that notices a break of one statement, with as few trials as will settle it."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import get_args

from auditor.changes.model import ChangedStatement
from auditor.engine.run_results import Break, Notice, Rank
from auditor.run.measure.attempts import Attempt, Attempts
from auditor.run.measure.audiences import Audience, BaseAudience
from auditor.run.measure.baseline import Candidate
from auditor.run.measure.rounds import Round
from auditor.run.process.events import Switch
from auditor.run.voters.own_tests import lacks_api

RANKS: tuple[Rank, ...] = get_args(Rank)
_TELLING_FIRST = ("objected", "crashed", "survived", "unreliable", "no-effect")


class StatementSearch:
    """What it has found so far stands, should the budget end it early."""

    def __init__(self, attempts: Attempts, statement: ChangedStatement, audiences: Mapping[Rank, Audience]) -> None:
        self._attempts, self._statement, self.audiences = attempts, statement, audiences
        self.notice: Notice | None = None
        self.survivors: dict[Rank, list[Break]] = {}
        self.met_unreliable_test = False

    async def run(self) -> None:
        """First only the likeliest few of each rank, and then all those of the ranks that would be better."""
        for thorough in (False, True):
            for rank in RANKS:
                if self.notice and self.notice.rank == rank:
                    break
                if rank == "voter" and self._statement.values_only:
                    continue
                if notice := await self._ask(rank, thorough):
                    self.notice = notice
                    break

    def misses_every_break(self) -> bool:
        """Whether it has breaks, and no test comes to the place of any."""
        comes_to = [
            bool(audience.rounds(switch, rank))
            for rank, audience in self.audiences.items()
            for switch in audience.board.switches
            if not switch.undoes_edit
        ]
        return bool(comes_to) and not any(comes_to)

    async def _ask(self, rank: Rank, thorough: bool) -> Notice | None:
        audience = self.audiences[rank]
        await audience.prepare(rank, thorough)
        self.survivors[rank] = []
        if rank == "non-voter" and (notice := await self._undo(audience, thorough)):
            return notice
        switches = [each for each in audience.board.switches if not each.undoes_edit]
        for tier in sorted({each.tier for each in switches}):
            plans = {each: rounds for each in switches if each.tier == tier and (rounds := audience.rounds(each, rank))}
            attempts = await self._race(plans, thorough)
            survived = {each: attempt for each, attempt in attempts.items() if attempt.result == "survived"}
            crashed = {each: attempt for each, attempt in attempts.items() if attempt.result == "crashed"}
            objected = {each: attempt for each, attempt in attempts.items() if attempt.result == "objected"}
            # A crash shows only that the code ran, so it counts only if no break of the same tier went unnoticed.
            if not objected and survived and crashed and thorough:
                again = await self._race({each: plans[each] for each in crashed}, thorough, past_crashes=True)
                objected = {each: attempt for each, attempt in again.items() if attempt.result == "objected"}
            elif not objected and not survived and len(attempts) == len(plans):
                objected = crashed
            self.survivors[rank] += [self._break(audience, each, attempt) for each, attempt in survived.items()]
            for switch, attempt in objected.items():
                assert attempt.by
                return _notice(attempt.by, self._break(audience, switch, attempt))
            if survived or len(attempts) < len(plans) or crashed:
                break
        return None

    async def _undo(self, audience: Audience, thorough: bool) -> Notice | None:
        """Old tests passed before the edit, so undoing it is a break for the patch's own tests alone."""
        if isinstance(audience, BaseAudience):
            return self._fails_on_base(audience)
        switches = [each for each in audience.board.switches if each.undoes_edit]
        plans = {each: rounds for each in switches if (rounds := audience.rounds(each, "non-voter"))}
        for switch, attempt in (await self._race(plans, thorough)).items():
            if attempt.by:
                return _notice(attempt.by, self._break(audience, switch, attempt))
            # After a refactoring the old text is as good as the new, and is no break.
            if attempt.result == "survived" and (self._statement.values_only or switches == audience.board.switches):
                self.survivors["non-voter"].append(self._break(audience, switch, attempt))
        return None

    def _fails_on_base(self, audience: BaseAudience) -> Notice | None:
        for candidate, result in audience.failures().items():
            if candidate.rank == "non-voter" and not lacks_api(result.cause):
                line = self._statement.line
                return _notice(candidate, Break(line=line, original="", broken="", on_base=True, undoes_edit=True))
        return None

    async def _race(
        self,
        plans: Mapping[Switch, Sequence[Round]],
        thorough: bool,
        past_crashes: bool = False,
    ) -> dict[Switch, Attempt]:
        """Take the breaks through their rounds together, until one is objected to. Returns those that are settled.

        Answers are read in a fixed order, however the trials finish, so that the result is repeatable.
        """
        best = dict.fromkeys(plans, Attempt("no-effect"))
        unanswered = {switch: sum(map(len, rounds)) for switch, rounds in plans.items()}
        for number in range(max(map(len, plans.values()), default=0) if thorough else 1):
            tasks = {
                switch: self._start(switch, rounds[number], (thorough, number), place, past_crashes)
                for place, (switch, rounds) in enumerate(plans.items())
                if unanswered[switch]
            }
            try:
                for switch, batches in tasks.items():
                    for task in batches:
                        attempt = await task
                        self.met_unreliable_test |= attempt.result == "unreliable"
                        best[switch] = min(best[switch], attempt, key=lambda each: _TELLING_FIRST.index(each.result))
                        unanswered[switch] = 0 if attempt.by else unanswered[switch] - 1
                        if attempt.by:
                            _cancel(batches)
                            break
                    if best[switch].result == "objected":
                        return {each: best[each] for each in plans if not unanswered[each]}
            finally:
                _cancel([task for batches in tasks.values() for task in batches])
        return {each: best[each] for each in plans if not unanswered[each]}

    def _start(
        self, switch: Switch, batches: Round, priority: tuple[int, int], place: int, past_crashes: bool
    ) -> list[asyncio.Task[Attempt]]:
        path = self._statement.path
        return [
            asyncio.create_task(self._attempts.ask(switch, path, batch, (*priority, place, number), past_crashes))
            for number, batch in enumerate(batches)
        ]

    def _break(self, audience: Audience, switch: Switch, attempt: Attempt) -> Break:
        return Break(
            line=switch.line,
            original=switch.original,
            broken=_filled(attempt.shape, switch.original) or switch.broken,
            on_base=audience.side == "base",
            undoes_edit=switch.undoes_edit,
        )


def _notice(by: Candidate, noticed: Break) -> Notice:
    return Notice(rank=by.rank, test=by.test, properties=by.properties, noticed=noticed)


def _cancel(tasks: Sequence[asyncio.Task[Attempt]]) -> None:
    for task in tasks:
        if not task.cancel() and not task.cancelled():
            task.exception()  # asyncio would complain of one that nobody had read


def _filled(shape: str, original: str) -> str:
    is_one_term = all(character.isalnum() or character in "_.'" for character in original)
    return shape.replace("{}", original if is_one_term or "({})" in shape else f"({original})")
