"""Which attributes production code may use on an object that a test hands it."""

from functools import cached_property
from weakref import WeakKeyDictionary

from auditor.project.project import Project
from auditor.syntax.module import Module
from auditor.syntax.uses import Uses

_BY_MODULE: WeakKeyDictionary[Module, dict[str, set[str]]] = WeakKeyDictionary()


class OutsideUses:
    """Of the code that an old test can get to: what both sides have, and the new functions which that code names."""

    def __init__(self, project: Project, other_side: Project) -> None:
        self._project, self._other_side = project, other_side

    def __contains__(self, attribute: str) -> bool:
        return attribute in self._attributes

    @cached_property
    def _attributes(self) -> set[str]:
        found: set[str] = set()
        waiting: list[tuple[list[str], set[str]]] = []
        for path in self._project.modules("production"):
            other = _words(self._other_side.module(path))
            for qualname, words in _words(self._project.module(path)).items():
                if qualname in other:
                    found |= words
                else:
                    waiting.append(([f"{mark}{name}" for name in qualname.split(".") for mark in ("", "^")], words))
        while ready := [each for each in waiting if not found.isdisjoint(each[0])]:
            waiting = [each for each in waiting if each not in ready]
            found.update(*(words for _, words in ready))
        return found


def _words(module: Module) -> dict[str, set[str]]:
    """For each function, the attributes that it uses. The global names that it uses are there too, after a "^"."""
    if module not in _BY_MODULE:
        functions = ((each.qualname, Uses(*each.uses)) for each in module.definitions() if each.kind == "function")
        _BY_MODULE[module] = {
            qualname: {
                *(*uses.attributes, *uses.own, *uses.strings),
                *(part for chain in uses.names for part in (f"^{chain[0]}", *chain[1:])),
            }
            for qualname, uses in functions
        }
    return _BY_MODULE[module]
