"""Answers that remember which facts they came from, so that those a change can't affect are kept."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from sys import intern
from typing import Any, TypeVar

T = TypeVar("T")

DependencyKey = (
    str  # a `content`, a `binding`, an `anywhere`, a path (that file) or a bare name (whether a module has it)
)
FILE_LIST = "<which modules exist>"
ANY_FILE = "<any file>"


def content(path: str, qualname: str) -> DependencyKey:
    """The whole definition of a name, or with no name, all of a module's code."""
    return intern(f"{path}::{qualname}")


def binding(path: str, qualname: str) -> DependencyKey:
    """What kind of thing a name is, and where it leads; with no name, whether the file exists."""
    return intern(f"{path}:{qualname}")


def anywhere(name: str) -> DependencyKey:
    """The `binding` of a name at the top of any module."""
    return binding("*", name)


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[Any, tuple[DependencyKey, ...]]] = {}
        self._trail: set[DependencyKey] | None = None
        # Shared with every copy, so it may list too many keys, never too few.
        self._resting_on: defaultdict[DependencyKey, list[Hashable]] = defaultdict(list)
        self._unindexed: list[Hashable] = []
        self._forgotten = 0  # answers that `_resting_on` still lists

    def note(self, *facts: DependencyKey) -> None:
        """Record that the answer being worked out depends on these."""
        if self._trail is not None:
            self._trail.update(facts)

    def trace(self, compute: Callable[..., T], *args: Any) -> tuple[T, tuple[DependencyKey, ...]]:
        """A result, and the facts noted on the way to it."""
        outer, self._trail = self._trail, set()
        try:
            return compute(*args), tuple(self._trail)
        finally:
            self._trail = outer

    def recall(self, key: Hashable, compute: Callable[..., T], *args: Any) -> T:
        entry = self._answers.get(key)
        if entry is None:
            entry = self._answers[key] = self.trace(compute, *args)
            self._unindexed.append(key)
        if self._trail is not None:
            self._trail.update(entry[1])
        answer: T = entry[0]
        return answer

    def without(self, changed: Iterable[DependencyKey]) -> "Memo":
        """A copy that has forgotten whatever rested on the changed facts."""
        for key in self._unindexed:
            for fact in self._answers[key][1]:
                self._resting_on[fact].append(key)
        self._unindexed = []
        kept = Memo()
        kept._answers, kept._resting_on = self._answers.copy(), self._resting_on
        for fact in changed:
            for key in self._resting_on.get(fact, ()):
                kept._answers.pop(key, None)
        kept._forgotten = self._forgotten + len(self._answers) - len(kept._answers)
        if kept._forgotten > len(kept._answers):
            kept._resting_on, kept._unindexed, kept._forgotten = defaultdict(list), list(kept._answers), 0
        return kept
