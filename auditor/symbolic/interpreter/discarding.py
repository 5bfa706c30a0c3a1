"""What it means when a statement throws away a value."""

import re

from auditor.symbolic.interpreter import checking
from auditor.symbolic.interpreter.values import Flow
from auditor.symbolic.queries import callee_name, library_call
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, External, SubscriptTerm, Term
from auditor.symbolic.tracer import Tracer

FAILED = External("<failed>")  # the result of a call that fails the test

# A statement that calls one of these is there to fail the test, whoever wrote the function.
_ASSERTING = re.compile(
    r"_*(assert(?!_never$|_type$)|check|verify|expect|ensure|validate|should|must|compare)\w*"
    r"|\w*(match_line|match_lines|lines_random)"
    r"|raise_for_status|\w+_(equal|equals|matches)|is_\w+_to|(fn)?match|contains\w*|(eq|ne|ok|is|in|not_in)_|raises",
    re.IGNORECASE,
)
_CONSUMERS = ("list", "tuple", "set", "sorted", "sum", "max", "min")


def discard(trace: Tracer, result: Term) -> Flow:
    if result is FAILED:
        return "raise" if trace.stack.blocks else "next"
    trace.discard_result(result)
    if _ASSERTING.fullmatch(callee_name(result)):
        checking.check(trace, result)
    elif library_call(result) in _CONSUMERS and trace.steps_in(result):
        trace.step(result, for_effect=True)  # It is there to use up an iterator.
    elif isinstance(result, (SubscriptTerm, AttributeTerm, BinaryTerm)) and (
        trace.expecting or trace.stack.is_deferred
    ):
        trace.step(result)  # It is there to raise or warn.
    return "next"
