"""Which attributes production code may use on an object that a test hands it."""

from functools import cached_property
from weakref import WeakKeyDictionary

from auditor.project.project import Project
from auditor.syntax.module import Module
from auditor.syntax.uses import Uses

_GLOBAL = "^"  # put before a global name, to tell it from an attribute
_BY_MODULE: WeakKeyDictionary[Module, dict[str, set[str]]] = WeakKeyDictionary()


class OutsideUses:
    """The attributes used by the production code that an old test can get to.

    That is the functions which both sides of the patch have, and the new ones that those name, however indirectly.
    """

    def __init__(self, project: Project, other_side: Project) -> None:
        self._project = project
        self._other_side = other_side

    def __contains__(self, attribute: str) -> bool:
        return attribute in self._used

    @cached_property
    def _used(self) -> set[str]:
        used: set[str] = set()
        new_functions: dict[str, set[str]] = {}
        for path in self._project.modules("production"):
            on_other_side = _words_by_function(self._other_side.module(path))
            for qualname, words in _words_by_function(self._project.module(path)).items():
                if qualname in on_other_side:
                    used |= words
                else:
                    new_functions.setdefault(qualname, set()).update(words)
        while reached := [qualname for qualname in new_functions if _is_named(qualname, used)]:
            for qualname in reached:
                used |= new_functions.pop(qualname)
        return used


def _is_named(qualname: str, used: set[str]) -> bool:
    """Whether a function or its class is among the words used."""
    return any(name in used or _GLOBAL + name in used for name in qualname.split("."))


def _words_by_function(module: Module) -> dict[str, set[str]]:
    if module not in _BY_MODULE:
        functions = (each for each in module.definitions() if each.kind == "function")
        _BY_MODULE[module] = {function.qualname: _words(function.uses) for function in functions}
    return _BY_MODULE[module]


def _words(uses: Uses) -> set[str]:
    """The attributes and global names that a function uses. Any string may name an attribute."""
    words = {*uses.attributes, *uses.own, *uses.strings}
    for name, *attributes in uses.names:
        words.add(_GLOBAL + name)
        words.update(attributes)
    return words
