"""Which of a test's steps matter by themselves."""

import re
from collections.abc import Sequence

from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import callee_name, is_cleanup, last_name
from auditor.symbolic.terms import CLASSES, AttributeTerm, CallTerm, Term, TupleTerm
from auditor.symbolic.trace import Step, Trace

_REPORTING = re.compile(r"record_(property|testsuite_property|xml_attribute)|add_report_section|write_line")


def effect_steps(
    steps: Sequence[Step],
    trace: Trace,
    first_check: int = 0,
    results: tuple[Term, ...] = (),
    with_cleanup: bool = False,
) -> list[Step]:
    """The steps that no check, result or other step is made of: those taken for their effect."""
    if not steps:
        return []
    used = _used_steps(steps, trace, first_check, results)
    effects = [step for step in steps if id(step.term) not in used and _may_have_effect(step.term, trace)]
    if with_cleanup:
        return effects
    return [step for step in effects if not is_cleanup(step.term)]


def _used_steps(steps: Sequence[Step], trace: Trace, first_check: int, results: tuple[Term, ...]) -> set[int]:
    """The ids of the steps whose values something goes on to use."""
    checks = trace.checks[first_check:]
    guard_sets = [check.guards for check in checks] + [step.guards for step in steps]
    conditions = {id(guard.term): guard.term for guards in guard_sets for guard in guards if guard.kind != "skip"}
    users: list[Term] = [TupleTerm(results)] if results else []
    users += [check.claim for check in checks]
    users += conditions.values()
    used = {id(inner) for term in users for inner in trace.steps_in(term)}
    used.update([id(inner) for step in steps for inner in trace.parts(step.term).steps])
    return used


def _may_have_effect(term: Term, trace: Trace) -> bool:
    name = callee_name(term)
    if _REPORTING.fullmatch(name) or _is_on_user_properties(term):
        return False
    if id(term) in trace.for_effect:
        return True
    is_construction = name[:1].isupper() or (type(term) is CallTerm and isinstance(expand(term.function), CLASSES))
    return not is_construction


def _is_on_user_properties(term: Term) -> bool:
    if type(term) is CallTerm and type(term.function) is AttributeTerm:
        return last_name(term.function.value) == "user_properties"
    return False
