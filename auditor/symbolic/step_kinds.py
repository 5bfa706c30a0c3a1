"""What one step is likely to do, going by its name and its shape."""

import re

from auditor.symbolic.terms import callee_name, library_call, root, words
from auditor.syntax.nodes import Node

GLOBAL_FIXTURES = frozenset({"monkeypatch", "mocker", "request", "freezer", "time_machine", "settings"})
_OPENNESS = re.compile(r"clos|clean|dispos|shut|open|active|alive|connected|running", re.IGNORECASE)
_ASKING = re.compile(r"_*(get|find|lookup|search|match|fetch|read|load|parse|resolve|select|first|next)")
_ALTERING = re.compile(
    r"(set|add|clear|pop|reset|update|append|remove|delete|insert|write|register|patch|configure|enable|disable|install"
    r"|refresh|reload|flush|next|readouterr)(_|attr|$)"
)


def is_action(step: Node, returns_nothing: bool = False) -> bool:
    """Whether a step alters something, even if its result is checked too."""
    name = callee_name(step)
    if _ALTERING.match(name) or (returns_nothing and not _ASKING.match(name)):
        return True
    return bool(name) and not name.startswith("assert") and is_mock(owner_of(step))  # A mock counts its calls.


def may_see_tidying(claim: Node) -> bool:
    return claim[0] == "raises" or any(map(_OPENNESS.search, words(claim)))


def is_mock(step: Node) -> bool:
    return step[0] in ("patch", "store") or library_call(step).startswith("unittest.mock.")


def owner_of(step: Node) -> Node:
    """The object that a step acts on."""
    step = step[1] if step[0] == "await" and step[1][0] == "call" else step
    return root(step[1]) if type(step[1]) is tuple and step[1] else step
