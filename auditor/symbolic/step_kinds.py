"""What one step is likely to do, going by its name and its shape."""

import re

from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import callee_name, last_name, library_call, root, words
from auditor.symbolic.terms import AttributeTerm, AwaitTerm, CallTerm, Patched, Raises, Stored, SubscriptTerm, Term
from auditor.syntax.tree import fields

_RECORDS = ("call_args", "call_args_list", "await_args", "await_args_list", "mock_calls")
_ABOUT_BEING_OPEN = re.compile(r"clos|clean|dispos|shut|open|active|alive|connected|running", re.IGNORECASE)
_QUERY_NAME = re.compile(r"_*(get|find|lookup|search|match|fetch|read|load|parse|resolve|select|first|next)")
_ACTION_NAME = re.compile(
    r"(set|add|clear|pop|reset|update|append|remove|delete|insert|write|register|patch|configure|enable|disable|install"
    r"|refresh|reload|flush|next|readouterr)(_|attr|$)"
)


def is_action(step: Term, returns_nothing: bool = False) -> bool:
    """Whether a step alters something, even if its result is checked too."""
    name = callee_name(step)
    if _ACTION_NAME.match(name) or (returns_nothing and not _QUERY_NAME.match(name)):
        return True
    if type(step) is CallTerm and is_mock(step.function):
        return True  # A mock counts its calls, and those of its methods.
    is_on_mock = bool(name) and not name.startswith("assert") and is_mock(owner_of(step))
    return is_on_mock and not _is_on_recorded_call(step)


def _is_on_recorded_call(step: Term) -> bool:
    """As `post.call_args[0][0].endswith("/runs")` is. That calls an argument's method, and not the mock's."""
    part = step.function if type(step) is CallTerm else step
    while isinstance(part := expand(part), (AttributeTerm, SubscriptTerm)):
        if last_name(part) in _RECORDS:
            return True
        part = part.value
    return False


def may_see_cleanup(claim: Term) -> bool:
    """Whether a claim may depend on a resource having been released."""
    return type(claim) is Raises or any(map(_ABOUT_BEING_OPEN.search, words(claim)))


def is_mock(step: Term) -> bool:
    """Whether a step makes or installs a stand-in."""
    return isinstance(step, (Patched, Stored)) or library_call(step).startswith("unittest.mock.")


def owner_of(step: Term) -> Term:
    """The object that a step acts on: `a` for `a.b.c()` or `a.b = c`. If there is none, the step itself."""
    if type(step) is AwaitTerm and type(step.value) is CallTerm:
        step = step.value
    if type(step) is CallTerm:
        return root(step.function)
    if isinstance(step, (Patched, Stored)):
        return root(step.target)
    operand = next(iter(fields(step)), None)
    return root(operand) if isinstance(operand, Term) else step
