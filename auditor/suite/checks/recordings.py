"""Follow a fixture once, and play what it did into the trace of each test that uses it."""

import contextlib
from collections.abc import Callable, Hashable

from auditor.source.nodes import LITERALS
from auditor.suite.checks.machine import Machine
from auditor.suite.checks.trace import Recording
from auditor.suite.checks.values import Value


class _DependsOnTest(Exception):
    pass


def once_for_all(machine: Machine, inputs: Hashable, run: Callable[[], Value]) -> tuple[Value, Hashable]:
    """The value, and the recording that it came from. With no `inputs` that settle it, there is no recording."""
    trace = machine.trace
    if inputs is None or machine.shallow or machine.active or trace.alters_globals:
        return run(), None
    key = inputs, trace.guards, trace.capturing, trace.is_probe, frozenset(trace.replaced)
    if key not in machine.recordings:
        machine.recordings[key] = _record(machine, run)
    if recording := machine.recordings[key]:
        trace.play(recording.trace)
        return recording.value, recording
    return run(), None


def _record(machine: Machine, run: Callable[[], Value]) -> Recording | None:
    """None if the fixture leaves something that a test could go on to alter, or looks at the test."""

    def refuse(name: str) -> Value:
        raise _DependsOnTest

    during = machine.trace, machine.globals, machine.fixture_value
    machine.trace, machine.globals, machine.fixture_value = machine.trace.continued(), {}, refuse
    trace = machine.trace
    try:
        with contextlib.suppress(_DependsOnTest):
            value = run()
            if isinstance(value, tuple) and not trace.alters_globals and (value[0] in LITERALS or not trace.captures):
                return Recording(value, trace)
        return None
    finally:
        machine.trace, machine.globals, machine.fixture_value = during
        machine.active, machine.sealing, machine.choosing = [], 0, False
