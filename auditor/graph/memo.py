"""Answers that remember which facts they came from, so that those a change can't affect are kept."""

from collections.abc import Callable, Hashable, Set
from typing import Any, TypeVar

T = TypeVar("T")

# A name (whatever is bound to it, anywhere), a Symbol (its definition) or a path (that file).
Fact = Hashable
FILE_LIST: Fact = "<which modules exist>"


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[Any, tuple[Fact, ...]]] = {}
        self._trail: set[Fact] | None = None

    def note(self, *facts: Fact) -> None:
        """Record that the answer being worked out depends on these."""
        if self._trail is not None:
            self._trail.update(facts)

    def trace(self, compute: Callable[..., T], *args: Any) -> tuple[T, tuple[Fact, ...]]:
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
        if self._trail is not None:
            self._trail.update(entry[1])
        answer: T = entry[0]
        return answer

    def without(self, changed: Set[Fact]) -> "Memo":
        """A copy that has forgotten whatever rested on the changed facts."""
        kept = Memo()
        unaffected = changed.isdisjoint
        kept._answers = {key: entry for key, entry in self._answers.items() if unaffected(entry[1])}
        return kept
