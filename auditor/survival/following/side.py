"""The changed production files, on the base or at head, and the words that each definition in them uses."""

from collections.abc import Iterable, Set
from functools import cached_property

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.words import words_in

_PROBES = frozenset({"hasattr", "getattr", "AttributeError"})


class Side:
    def __init__(self, project: Project, paths: Iterable[str]) -> None:
        self.project = project
        self.definitions = {
            Symbol(path, each.qualname): each for path in paths for each in project.module(path).definitions()
        }
        self.words_of = {symbol: words_in(each.meaning) for symbol, each in self.definitions.items()}
        self.words = {symbol.name for symbol in self.definitions}.union(*self.words_of.values())

    def words_missing_from(self, other: "Side") -> set[str]:
        """Those of each definition that its other version lacks. One with no other version gives them all."""
        names = {symbol.name for symbol in self.definitions.keys() - other.definitions.keys()}
        return names.union(
            *(words.difference(other.words_of.get(symbol, ())) for symbol, words in self.words_of.items())
        )

    def uses_missing_from(self, other: "Side") -> set[str]:
        """The same, less the words of code that may only have moved."""
        edited = self.words_of.keys() & other.words_of.keys()
        in_edited = {word for symbol in edited for word in self.words_of[symbol] - other.words_of[symbol]}
        return in_edited | (self.words - other.words)

    def words_reached_from(self, names: Set[str], known: Set[str] = frozenset()) -> set[str]:
        """Those of the definitions with these names, of the definitions that they name, and so on.

        `known` are words that have been followed already. The answer includes them.
        """
        reached = set(known)
        waiting = list(names - known)
        while waiting:
            found = self._words_by_name.get(waiting.pop(), set()) - reached
            reached |= found
            waiting += found
        return reached

    @cached_property
    def defined(self) -> set[str]:
        """The names of its functions and classes."""
        return {each.name for each in self.definitions.values() if each.kind in ("function", "class")}

    @cached_property
    def probed(self) -> set[str]:
        """The words of the definitions that can tell whether an object has a member."""
        return {word for words in self.words_of.values() if words & _PROBES for word in words}

    @cached_property
    def parameters(self) -> set[str]:
        """Each as "function:parameter"."""
        functions = (each.function for each in self.definitions.values() if each.function)
        return {f"{function.name}:{each.name}" for function in functions for each in function.parameters}

    @cached_property
    def _words_by_name(self) -> dict[str, set[str]]:
        """A special method, such as `__init__`, runs without being named, so its words count as its class's."""
        found: dict[str, set[str]] = {}
        for symbol, words in self.words_of.items():
            if self.definitions[symbol].kind != "import":
                name = symbol.parent.name if symbol.name.startswith("__") else symbol.name
                found.setdefault(name, set()).update(words)
        return found
