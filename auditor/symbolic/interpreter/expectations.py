"""Blocks that must raise or warn, and blocks that may keep an exception from failing the test."""

import re
from collections.abc import Callable
from typing import NamedTuple

from auditor.symbolic.effects import effect_steps
from auditor.symbolic.interpreter.checking import check
from auditor.symbolic.interpreter.values import Flow
from auditor.symbolic.queries import items, last_name
from auditor.symbolic.terms import AttributeTerm, CallTerm, Caught, CompareTerm, External, Raises, Term, Warns, call
from auditor.symbolic.trace import DEFERRED, SWALLOWED, Guard
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import NONE, TRUE, Str

REGEX_SIGNS = frozenset(".^$*+?{}[]\\|()")
_OUTER_WILDCARDS = re.compile(r"\A\.\*(?![?+])|(?<!\\)\.\*\Z")
_CATCH_FAILURES = frozenset({"AssertionError", "Exception", "BaseException", "failureException"})
_OF_LOOKUPS = frozenset({"AttributeError", "IndexError", "KeyError", "LookupError", "TypeError"})


class Expected(NamedTuple):
    flow: Flow
    caught: Caught


def expect(trace: Tracer, expectation: Raises | Warns, body: Callable[[], Flow]) -> Expected:
    """Run a block that must raise or warn, and record the checks that it makes."""
    site, first_step, first_check = trace.site, len(trace.steps), len(trace.checks)
    must_raise = isinstance(expectation, Raises)
    guards = [DEFERRED] if must_raise else []
    if must_raise and catches_failures(expectation.expected):
        guards.append(SWALLOWED)
    with trace.in_expectation(), trace.under(*guards):
        flow = body()

    steps = trace.steps[first_step:]
    if steps:
        last_step = steps[-1].term
        trace.reset_guards_of_steps(first_step)
        trace.discard_result(last_step)
        if must_raise:
            trace.expect_to_fail(last_step)
        # One of the steps raises, so a check after the last of them never runs. A look-up may raise without a step.
        if guards == [DEFERRED] and not _names_any(expectation.expected, _OF_LOOKUPS):
            trace.drop_checks_after_last_step(first_check)
    subjects = [step.term for step in effect_steps(steps, trace, first_check) or steps[-1:]]
    subjects += [each.claim for each in trace.checks[first_check:] if SWALLOWED in each.guards]

    trace.move_to(site)
    caught = Caught(subjects[-1] if subjects else NONE)
    if must_raise:
        check(trace, Raises(expectation.expected, NONE, tuple(subjects)))
        check(trace, message_claim(caught, expectation.pattern))
    else:
        check(trace, Warns(expectation.expected, expectation.pattern, tuple(subjects)))
    return Expected("next" if flow == "raise" else flow, caught)


def exception_of(caught: Caught) -> Term:
    return AttributeTerm(caught, "value")


def message_claim(caught: Caught, pattern: Term) -> Term:
    """What `match=` says of an exception's message."""
    if isinstance(pattern, Str):  # It is searched for, so a wildcard at either end says nothing.
        pattern = Str(_OUTER_WILDCARDS.sub("", pattern.value))
    if pattern in (NONE, Str("")):
        return TRUE
    message = call("str", exception_of(caught))
    match pattern:
        case CallTerm(function=External(name="re.escape"), args=(text,)):
            return CompareTerm("in", text, message)
        case Str(value=plain) if REGEX_SIGNS.isdisjoint(plain):
            return CompareTerm("in", pattern, message)
    return call("re.search", pattern, message)


def swallowing(types: Term) -> Guard:
    """The guard on code whose exceptions of these types are caught."""
    return SWALLOWED if catches_failures(types) else Guard("swallowed", types)


def catches_failures(types: Term) -> bool:
    """Whether catching these exception types catches a failed check."""
    if isinstance(types, CallTerm) and types.function == External("pytest.RaisesGroup"):
        return any(map(catches_failures, types.args))
    return _names_any(types, _CATCH_FAILURES)


def _names_any(types: Term, names: frozenset[str]) -> bool:
    return any(last_name(each) in names for each in items(types) or (types,))
