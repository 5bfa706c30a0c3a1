"""Shrink what a function of a `random.Random` generated, by shrinking the numbers that it drew.

Every candidate goes through the generator again, so a shrunk counterexample never leaves its domain.
Hypothesis could do this too, but a run would then depend on whether the project has it installed.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random

FLOAT_BITS = 53
MAX_ATTEMPTS = 2000
MAX_EXTRA_DRAWS = 1000
LONGEST_CUT = 4

# Given draws to try, returns those that the generator used if the sample still fails.
StillFails = Callable[[list[int]], "list[int] | None"]


class TooManyDraws(BaseException):
    """A generator that retries until it likes a number would never finish on zeros."""


class Recorder(Random):
    """The same stream as `Random(seed)`, with a note of each draw."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.draws: list[int] = []

    def random(self) -> float:
        value = super().random()
        self.draws.append(int(value * 2**FLOAT_BITS))
        return value

    def getrandbits(self, k: int) -> int:
        self.draws.append(super().getrandbits(k))
        return self.draws[-1]


class Replayer(Random):
    """Gives out prepared draws, and then zeros."""

    def __new__(cls, prepared: list[int]) -> Replayer:
        return super().__new__(cls)  # Before Python 3.11 it would be seeded with the list.

    def __init__(self, prepared: list[int]) -> None:
        super().__init__(0)
        self._prepared = prepared
        self.draws: list[int] = []

    def random(self) -> float:
        return self.getrandbits(FLOAT_BITS) / (1 << FLOAT_BITS)

    def getrandbits(self, k: int) -> int:
        position = len(self.draws)
        if position > len(self._prepared) + MAX_EXTRA_DRAWS:
            raise TooManyDraws
        self.draws.append(min(self._prepared[position], (1 << k) - 1) if position < len(self._prepared) else 0)
        return self.draws[-1]


def shrink(draws: list[int], still_fails: StillFails) -> None:
    """Try ever simpler draws. The last that `still_fails` accepted is the simplest found."""
    shrinker = _Shrinker(draws, still_fails)
    before = None
    while before != shrinker.best:
        before = shrinker.best
        shrinker.cut()
        shrinker.lower()
    still_fails(shrinker.best)


class _Shrinker:
    def __init__(self, draws: list[int], still_fails: StillFails) -> None:
        self.best = list(draws)
        self._still_fails = still_fails
        self._attempts = 0

    def cut(self) -> None:
        for size in range(LONGEST_CUT, 0, -1):
            start = 0
            while start + size <= len(self.best) and self._attempts < MAX_ATTEMPTS:
                rest = self.best[:start] + self.best[start + size :]
                # An earlier draw may be the length of the list that has just lost an item.
                counts = [index for index in range(min(start, LONGEST_CUT)) if rest[index]]
                if not (self._improves(rest) or any(self._improves(_with(rest, i, rest[i] - 1)) for i in counts)):
                    start += 1

    def lower(self) -> None:
        index = 0
        while index < len(self.best) and self._attempts < MAX_ATTEMPTS:
            passing = -1
            while index < len(self.best) and self.best[index] - passing > 1:
                trial = 0 if passing < 0 else (passing + self.best[index]) // 2
                if not self._improves(_with(self.best, index, trial)):
                    passing = trial
            index += 1

    def _improves(self, candidate: list[int]) -> bool:
        self._attempts += 1
        used = self._still_fails(candidate) if self._attempts <= MAX_ATTEMPTS else None
        if used is None or (len(used), used) >= (len(self.best), self.best):
            return False
        self.best = used
        return True


def _with(draws: list[int], index: int, value: int) -> list[int]:
    return [*draws[:index], value, *draws[index + 1 :]]
