"""A cache whose answers record what they depend on, so that the next revision keeps those that a change left alone."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from sys import intern
from typing import TypeVar, TypeVarTuple, cast

Result = TypeVar("Result")
Args = TypeVarTuple("Args")

# Something about a revision that may change. It is one of the two constants or three functions below, a path (that
# file's content), or a bare name (whether any module or package has that name).
DependencyKey = str
Dependencies = tuple[DependencyKey, ...]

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
        self._answers: dict[Hashable, tuple[object, Dependencies]] = {}
        self._noted: set[DependencyKey] | None = None  # by the computation in progress
        # The keys of the answers that have each dependency. Copies share it, so it may list too many, never too few.
        self._dependents: defaultdict[DependencyKey, list[Hashable]] = defaultdict(list)
        self._unindexed: list[Hashable] = []  # keys that `_dependents` lacks so far
        self._stale_count = 0  # dropped answers that `_dependents` still lists

    def note(self, *dependencies: DependencyKey) -> None:
        """Record that the answer being worked out depends on these."""
        if self._noted is not None:
            self._noted.update(dependencies)

    def trace(self, compute: Callable[[*Args], Result], *args: *Args) -> tuple[Result, Dependencies]:
        """A result, and the dependencies noted on the way to it."""
        outer, self._noted = self._noted, set()
        try:
            return compute(*args), tuple(self._noted)
        finally:
            self._noted = outer

    def recall(self, key: Hashable, compute: Callable[[*Args], Result], *args: *Args) -> Result:
        """The answer stored under `key`, computed if there is none. No two kinds of question may share a key."""
        entry = self._answers.get(key)
        if entry is None:
            entry = self._answers[key] = self.trace(compute, *args)
            self._unindexed.append(key)
        answer, dependencies = entry
        if self._noted is not None:
            self._noted.update(dependencies)
        return cast(Result, answer)  # An answer's type depends on its key, which no dict type can say.

    def peek(self, key: Hashable, compute: Callable[[*Args], Result], *args: *Args) -> tuple[Result, Dependencies]:
        """Like `trace`, but an answer that `recall` has stored under `key` is used."""
        return cast(tuple[Result, Dependencies], self._answers.get(key) or self.trace(compute, *args))

    def without(self, changed: Iterable[DependencyKey]) -> "Memo":
        """A copy that lacks the answers that depend on what changed."""
        self._index()
        kept = Memo()
        kept._answers = self._answers.copy()
        for dependency in changed:
            for key in self._dependents.get(dependency, ()):
                kept._answers.pop(key, None)
        stale_count = self._stale_count + len(self._answers) - len(kept._answers)
        if stale_count > len(kept._answers):
            kept._unindexed = list(kept._answers)  # The index is mostly stale, so the copy builds its own.
        else:
            kept._dependents, kept._stale_count = self._dependents, stale_count
        return kept

    def _index(self) -> None:
        for key in self._unindexed:
            _, dependencies = self._answers[key]
            for dependency in dependencies:
                self._dependents[dependency].append(key)
        self._unindexed = []
