"""Follow a fixture once, and play what it did into the trace of each test that uses it."""

import contextlib
from collections.abc import Callable, Hashable

from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.values import Value
from auditor.symbolic.trace import Recording
from auditor.syntax.nodes import LITERALS


class _DependsOnTest(Exception):
    pass


def once_for_all(interpreter: Interpreter, inputs: Hashable, run: Callable[[], Value]) -> tuple[Value, Hashable]:
    """The value, and the recording that it came from. With no `inputs` that settle it, there is no recording."""
    trace = interpreter.trace
    if inputs is None or interpreter.shallow or interpreter.active or trace.alters_globals:
        return run(), None
    key = inputs, trace.guards, trace.capturing, trace.is_probe, frozenset(trace.replaced)
    if key not in interpreter.recordings:
        interpreter.recordings[key] = _record(interpreter, run)
    if recording := interpreter.recordings[key]:
        trace.play(recording.trace)
        return recording.value, recording
    return run(), None


def _record(interpreter: Interpreter, run: Callable[[], Value]) -> Recording | None:
    """None if the fixture leaves something that a test could go on to alter, or looks at the test."""

    def refuse(name: str) -> Value:
        raise _DependsOnTest

    during = interpreter.trace, interpreter.globals, interpreter.fixture_value
    interpreter.trace, interpreter.globals, interpreter.fixture_value = interpreter.trace.continued(), {}, refuse
    trace = interpreter.trace
    try:
        with contextlib.suppress(_DependsOnTest):
            value = run()
            if isinstance(value, tuple) and not trace.alters_globals and (value[0] in LITERALS or not trace.captures):
                return Recording(value, trace)
        return None
    finally:
        interpreter.trace, interpreter.globals, interpreter.fixture_value = during
        interpreter.active, interpreter.summary_depth, interpreter.choosing = [], 0, False
