"""The functions that a Hypothesis test calls in its body."""

from auditor.symbolic.interpreter.conditions import as_condition
from auditor.symbolic.interpreter.model import Library, LibraryCall, does_nothing
from auditor.symbolic.interpreter.values import Value
from auditor.symbolic.logic import combine, negate, truth
from auditor.symbolic.terms import call as call_term
from auditor.symbolic.trace import Guard
from auditor.syntax.tree import FALSE, NONE


def _assume(call: LibraryCall) -> Value:
    """`reject()` is `assume(False)`."""
    trace = call.trace
    holds = as_condition(call.interpreter, call.first or FALSE)
    rejected_if = combine("and", (trace.stack.condition(), negate(holds)))
    if call.interpreter.mode.summary_depth:
        trace.step(call_term("assume", holds))
    elif truth(rejected_if) is not False:
        trace.hold(Guard("if", call_term("assume", negate(rejected_if))))
    return NONE


LIBRARY = Library(
    functions={
        "hypothesis.assume": _assume,
        "hypothesis.reject": _assume,
        "hypothesis.note": does_nothing,
        "hypothesis.event": does_nothing,
        "hypothesis.target": does_nothing,
    }
)
