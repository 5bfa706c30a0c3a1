"""What one step is likely to do, going by its name and its shape."""

import re

from auditor.symbolic.queries import callee_name, library_call, root, words
from auditor.symbolic.terms import AwaitTerm, CallTerm, Patched, Raises, Stored, Term
from auditor.syntax.tree import fields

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
    return bool(name) and not name.startswith("assert") and is_mock(owner_of(step))  # A mock counts its calls.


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
