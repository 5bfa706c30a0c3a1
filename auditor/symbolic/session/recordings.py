"""Follows a fixture once, and replays what it did into the trace of each test that uses it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.values import Value
from auditor.symbolic.terms import Term
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import Constant, Node


@dataclass(frozen=True, eq=False)
class Recording:
    value: Term
    trace: Tracer


class _DependsOnTest(Exception):
    pass


class Recordings:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._known: dict[Hashable, Recording | None] = {}

    def forget(self) -> None:
        self._known = {}

    def replay(self, inputs: Hashable, run: Callable[[], Value]) -> Recording | None:
        """Replay a run that `inputs` settle, recording it first if need be. None if this test needs its own run."""
        interpreter = self._interpreter
        if interpreter.shallow or interpreter.mode.active or interpreter.heap.has_altered_globals:
            return None
        trace = interpreter.trace
        key = inputs, trace.guards, trace.capturing, trace.is_probe, frozenset(trace.replaced)
        if key not in self._known:
            self._known[key] = self._record(run)
        if recording := self._known[key]:
            trace.replay(recording.trace)
        return recording

    def _record(self, run: Callable[[], Value]) -> Recording | None:
        """None if the fixture leaves something that a test could go on to alter, or looks at the test."""
        with self._interpreter.recording(fixture_value=_refuse) as trace:
            heap = self._interpreter.heap
            try:
                value = run()
            except _DependsOnTest:
                return None
        if not isinstance(value, Node) or heap.has_altered_globals:
            return None
        if heap.has_exposed_locals and not isinstance(value, Constant):
            return None
        return Recording(value, trace)


def _refuse(name: str) -> Value:
    raise _DependsOnTest
