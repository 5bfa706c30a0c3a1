"""Calls that replace something, or that are given its name as a string."""

from auditor.models.imports import OPTIONAL_IMPORTERS

_ATTRIBUTE_SETTERS = frozenset({"setattr", "delattr"})  # the builtins, and the methods of `monkeypatch`

# These replace an attribute that a string names. "object" is `patch.object`.
PATCHERS = _ATTRIBUTE_SETTERS | {"patch", "object"}
NEVER_CALLED = frozenset({"assert_not_called", "assert_not_awaited"})
# Code that sets up a mock, or checks that one stayed unused, holds one of these.
MOCKING_WORDS = PATCHERS | NEVER_CALLED
# These alter their first argument at once, where a mock's patch waits to be started.
SETTERS = _ATTRIBUTE_SETTERS | {"setitem", "delitem", "__setattr__"}
# A string given to one of these names an attribute or a module. "dict" is `patch.dict`.
TAKE_NAMES = PATCHERS | OPTIONAL_IMPORTERS | {"getattr", "hasattr", "attrgetter", "methodcaller", "dict", "spy"}
