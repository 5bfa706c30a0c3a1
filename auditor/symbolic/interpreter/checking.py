"""Turns what a test asserts into checks."""

from auditor.symbolic.logic import negate
from auditor.symbolic.normalise.claims import split
from auditor.symbolic.terms import Term
from auditor.symbolic.trace import Guard
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import FALSE


def check(trace: Tracer, term: Term) -> None:
    """Record a check for each separate claim in an asserted term."""
    for claim, loops in split(trace.reads.mark_stale(term, trace)):
        if claim == FALSE:
            fail(trace)
        elif loops:
            trace.record_check(claim, trace.guards | {Guard(kind, each) for kind, each in loops})
        else:
            trace.record_check(claim, trace.guards)


def fail(trace: Tracer) -> None:
    """The test fails if it gets here. So `if condition: fail()` is a check that the condition is false."""
    blocks = trace.stack.blocks
    if blocks and blocks[-1].kind == "if":
        with trace.stack.outside_innermost() as innermost:
            check(trace, negate(innermost.term))
    else:
        trace.record_check(FALSE, trace.guards)
