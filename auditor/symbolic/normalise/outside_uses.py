"""Which attributes production code may use on an object that a test hands it."""

from collections.abc import Iterator
from functools import cache

from auditor.closure import reachable
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.uses import Uses

_GLOBAL = "^"  # put before a global name, to tell it from an attribute


class OutsideUses:
    """The attributes used by the production code that an old test can get to.

    That is the functions which both sides of the patch have, and the new ones that those name, however indirectly.
    """

    def __init__(self, project: Project, other_side: Project) -> None:
        self._project = project
        self._other_side = other_side
        self._is_used = cache(self._search_for)

    def __contains__(self, attribute: str) -> bool:
        return self._is_used(attribute)

    def _search_for(self, attribute: str) -> bool:
        """Backwards, from the functions that use it to those that name them, until one is old."""
        words = reachable([attribute], self._names_of_users)
        return any(self._is_old(function) for word in words for function in self._functions_using(word))

    def _is_old(self, function: Symbol) -> bool:
        return any(each.kind == "function" for each in self._other_side.bindings(function))

    def _names_of_users(self, word: str) -> Iterator[str]:
        """The words by which other code would name a function that uses `word`, or its class."""
        for function in self._functions_using(word):
            for name in function.qualname.split("."):
                yield from (name, _GLOBAL + name)

    def _functions_using(self, word: str) -> Iterator[Symbol]:
        name = word.removeprefix(_GLOBAL)
        for path in self._project.spelling([name], "production"):
            for each in self._project.module(path).definitions_spelling([name]):
                if each.kind == "function" and word in _words(each.uses):
                    yield Symbol(path, each.qualname)


def _words(uses: Uses) -> set[str]:
    """The attributes and global names that a function uses. Any string may name an attribute."""
    words = {*uses.attributes, *uses.own, *uses.strings}
    for name, *attributes in uses.names:
        words.add(_GLOBAL + name)
        words.update(attributes)
    return words
