"""Ask some cases about one break. A failure counts only if it repeats, and the same run passes unbroken."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.run.measure.baseline import Candidate
from auditor.run.measure.slots import Priority, Slots
from auditor.run.process.events import Switch
from auditor.run.process.runner import Runner
from auditor.run.process.trial import CaseResult, Order, Trial
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.own_tests import lacks_api

MIN_CPU_SECONDS = 1
SLOWDOWN = 4  # A case hangs if it needs this many times as long as it did unbroken, on top of the minimum.


class Batch(Struct, frozen=True):
    """Cases of one server, to be run in one fork."""

    candidates: tuple[Candidate, ...]
    fresh: bool  # the break has to be on while the project is imported

    @property
    def server(self) -> TrialServer:
        return next(each.server for each in self.candidates)


class Attempt(Struct, frozen=True):
    # "unreliable": a case failed, but not reliably for the break's sake. "no-effect": the break could not be made.
    result: Literal["objected", "crashed", "survived", "unreliable", "no-effect"]
    by: Candidate | None = None
    shape: str = ""  # how a value was altered


class Attempts:
    """Remembers every trial, so a question that is asked again costs nothing."""

    def __init__(self, runner: Runner) -> None:
        self._timeout = runner.timeout
        self._slots = Slots(runner.jobs)
        self._attempts: dict[tuple[Switch, Batch, bool], Attempt] = {}
        self._controls: dict[tuple[TrialServer, tuple[str, ...], bool], bool] = {}
        self._run_twice: dict[tuple[TrialServer, str], asyncio.Task[list[CaseResult]]] = {}
        self._out_of_reach: set[tuple[str, Batch]] = set()  # No case came to the statement, so none can to its breaks.

    async def ask(self, switch: Switch, path: str, batch: Batch, priority: Priority, past_crashes: bool) -> Attempt:
        """`path` is the broken statement's file."""
        key = (switch, batch, past_crashes)
        if key not in self._attempts:
            broken = Order(point=switch.point, cases=(), cpu_seconds=(), fresh=batch.fresh)
            if switch.data is not None:
                broken = replace(broken, replaces=path, data=switch.data)
            if past_crashes:
                broken = replace(broken, stops_at="check")
            await batch.server.start()
            async with self._slots.take(priority, alone=switch.data is not None):
                self._attempts[key] = await self._ask(broken, switch.undoes_edit, batch)
        return self._attempts[key]

    async def run_unbroken(self, server: TrialServer, cases: Sequence[str], priority: Priority) -> list[CaseResult]:
        """Runs them all, whatever becomes of the earlier ones."""
        results: list[CaseResult] = []
        await server.start()
        async with self._slots.take(priority, alone=False):
            while (done := max((each.position + 1 for each in results), default=0)) < len(cases):
                order = replace(self._unbroken(cases[done:], fresh=False), stops_at="end")
                more = (await server.run(order)).results
                if not more:
                    break
                results += [replace(each, position=each.position + done) for each in more]
        return results

    async def second_run(self, candidate: Candidate) -> list[CaseResult]:
        """What a case does, unbroken, in a process where it has run before. Empty if that can't be told."""
        key = candidate.server, candidate.case
        if key not in self._run_twice:
            twice = self.run_unbroken(candidate.server, [candidate.case] * 2, priority=(1, 0))
            self._run_twice[key] = asyncio.create_task(twice)
        return (await asyncio.shield(self._run_twice[key]))[1:]

    async def _ask(self, broken: Order, undoes_edit: bool, batch: Batch) -> Attempt:
        found = Attempt("no-effect")
        statement, _, _ = broken.point.partition(".")
        if (statement, batch) in self._out_of_reach:
            return found
        remaining = batch.candidates
        while remaining:
            trial = await batch.server.run(self._for(broken, remaining))
            passed_by = [each for each in trial.results if not each.broken and statement not in each.points]
            if len(passed_by) == len(batch.candidates) and not batch.fresh:
                self._out_of_reach.add((statement, batch))
            if any(each.broken and each.outcome == "passed" for each in trial.results):
                found = Attempt("survived", shape=trial.shape or "")
            for failure in _failures(trial, broken, undoes_edit):
                confirmed = await self._confirm(broken, undoes_edit, remaining[failure.position])
                if confirmed.by:
                    return confirmed
                if found.result == "no-effect" or confirmed.result == "survived":
                    found = confirmed
            remaining = remaining[max((each.position + 1 for each in trial.results), default=len(remaining)) :]
        return found

    async def _confirm(self, broken: Order, undoes_edit: bool, suspect: Candidate) -> Attempt:
        """Alone, or if it can't pass alone then after the tests that come before it in its file."""
        server = suspect.server
        for lead_in in dict.fromkeys([(), server.neighbours_before(suspect.case)]):
            if not await self._passes_unbroken(suspect, lead_in, broken.fresh):
                continue
            order = self._for(broken, [suspect])
            limits = (self._timeout,) * len(lead_in) + order.cpu_seconds
            order = replace(order, cases=(*lead_in, suspect.case), cpu_seconds=limits, judged_from=len(lead_in))
            trial = await server.run(order)
            if trial.shape is None:
                return Attempt("no-effect")
            for failure in _failures(trial, order, undoes_edit):
                is_objection = undoes_edit or failure.outcome == "objected"
                return Attempt("objected" if is_objection else "crashed", suspect, trial.shape)
            return Attempt("survived", shape=trial.shape)
        return Attempt("unreliable")

    async def _passes_unbroken(self, suspect: Candidate, lead_in: tuple[str, ...], fresh: bool) -> bool:
        server, cases = suspect.server, (*lead_in, suspect.case)
        if (server, cases, fresh) not in self._controls:
            trial = await server.run(replace(self._unbroken(cases, fresh), judged_from=len(lead_in)))
            own = [each for each in trial.results if each.position == len(lead_in)]
            self._controls[server, cases, fresh] = bool(own) and all(each.outcome == "passed" for each in own)
            # The first case in a fork also pays for shared fixtures and late imports.
            extra = [each.seconds - suspect.seconds for each in own if each.outcome == "passed"]
            server.start_up = max([server.start_up, *extra])
        return self._controls[server, cases, fresh]

    def _unbroken(self, cases: Sequence[str], fresh: bool) -> Order:
        return Order(cases=tuple(cases), cpu_seconds=(self._timeout,) * len(cases), fresh=fresh)

    def _for(self, order: Order, candidates: Sequence[Candidate]) -> Order:
        limits = [MIN_CPU_SECONDS + SLOWDOWN * (each.seconds + each.server.start_up) for each in candidates]
        return replace(order, cases=tuple(each.case for each in candidates), cpu_seconds=tuple(limits))


def _failures(trial: Trial, order: Order, undoes_edit: bool) -> list[CaseResult]:
    """Old text that is put back may need a name which the patch took away. That shows nothing."""
    counted = ("objected",) if order.stops_at == "check" else ("objected", "crashed")
    return [
        each
        for each in trial.results
        if each.outcome in counted
        and each.position >= order.judged_from
        and not (undoes_edit and lacks_api(each.cause))
    ]
