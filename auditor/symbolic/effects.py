"""Which of a test's steps matter by themselves."""

import re
from collections.abc import Sequence

from auditor.symbolic.terms import callee_name, expand, is_cleanup, last_name
from auditor.symbolic.trace import Step, Trace
from auditor.syntax.nodes import Node

_REPORTING = re.compile(r"record_(property|testsuite_property|xml_attribute)|add_report_section|write_line")


def effect_steps(
    steps: Sequence[Step], trace: Trace, first_check: int = 0, results: Node = (), with_tidying: bool = False
) -> list[Step]:
    """The steps that no check, result or other step is made of: those taken for their effect."""
    if not steps:
        return []
    checks = trace.checks[first_check:]
    conditions = [check.guards for check in checks] + [step.guards for step in steps]
    guards = {id(guard.term): guard.term for each in conditions for guard in each if guard.kind != "skip"}
    roots = (results, *(check.claim for check in checks), *guards.values())
    used = {id(each) for term in roots if term for each in trace.steps_in(term)}
    used.update([id(each) for step in steps for each in trace.parts(step.term).steps])
    unused = (step for step in steps if id(step.term) not in used)
    return [step for step in unused if _matters(step.term, trace) and (with_tidying or not is_cleanup(step.term))]


def _matters(term: Node, trace: Trace) -> bool:
    name = callee_name(term)
    if _REPORTING.fullmatch(name) or (
        term[0] == "call" and term[1][0] == "attr" and last_name(term[1][1]) == "user_properties"
    ):
        return False
    is_construction = name[:1].isupper() or (term[0] == "call" and expand(term[1])[0] == "type")
    return id(term) in trace.for_effect or not is_construction
