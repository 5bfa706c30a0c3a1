"""Follows a fixture once, and replays what it did into the trace of each test that uses it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from auditor.symbolic.interpreter.budget import TooComplex
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.values import Cell, Value
from auditor.symbolic.terms import Term
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import Constant, Node


@dataclass(frozen=True, eq=False)
class Recording:
    value: Term
    trace: Tracer
    is_container: bool = False  # a list, dict or set, which each test may go on to alter in its own way


class _DependsOnTest(Exception):
    pass


class Recordings:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._known: dict[Hashable, Recording | None] = {}
        self._too_complex: set[Hashable] = set()  # Finding that out takes a whole budget, so it is done once.

    def forget(self) -> None:
        self._known, self._too_complex = {}, set()

    def replay(self, inputs: Hashable, run: Callable[[], Value]) -> Recording | None:
        """Replay a run that `inputs` settle, recording it first if need be. None if this test needs its own run."""
        interpreter = self._interpreter
        if interpreter.shallow or interpreter.mode.active or interpreter.heap.has_altered_globals:
            return None
        trace = interpreter.trace
        key = inputs, trace.guards, trace.capturing, trace.is_probe, frozenset(trace.replaced)
        if key in self._too_complex:
            raise TooComplex
        if key not in self._known:
            try:
                self._known[key] = self._record(run)
            except TooComplex:
                self._too_complex.add(key)
                raise
        if recording := self._known[key]:
            trace.replay(recording.trace)
        return recording

    def _record(self, run: Callable[[], Value]) -> Recording | None:
        """None if the fixture leaves something that a test could alter behind its back, or looks at the test."""
        with self._interpreter.recording(fixture_value=_refuse) as trace:
            heap, depth = self._interpreter.heap, trace.stack.depth
            try:
                value = run()
            except _DependsOnTest:
                return None
        if heap.has_altered_globals or (heap.has_exposed_locals and not isinstance(value, Constant)):
            return None
        if isinstance(value, Cell) and value.depth == depth == trace.stack.depth and not heap.may_hold(value):
            return Recording(value.term, trace, is_container=True)
        return Recording(value, trace) if isinstance(value, Node) else None


def _refuse(name: str) -> Value:
    raise _DependsOnTest
