"""Sample a property with a fixed seed and budget, and shrink what it rejects."""

from __future__ import annotations

import copy
import inspect
import json
import sys
from collections.abc import Callable
from time import monotonic

from .channel import emit, portable
from .choices import Recorder, Replayer, TooManyDraws, shrink
from .seeding import REPEATABLE
from .subject import Answer, LoadedCheck

HEARTBEAT_SECONDS = 1


class Found(Exception):
    """Tells Hypothesis that a sample is a counterexample."""


class Sampler:
    def __init__(self, subject: LoadedCheck, budget: int, measure: bool, enough: int | None = None) -> None:
        self.enough = enough  # rejections
        self.subject = subject
        self.budget = budget
        self.measure = measure  # count the rejections, rather than stop at the first
        self.trials = self.rejected = 0
        self.error: str | None = None
        self.first: object = None
        self.smallest: object = None
        self._last_heard = monotonic()

    @property
    def found(self) -> bool:
        return bool(self.rejected) and not self.measure

    @property
    def is_over(self) -> bool:
        return self.trials >= self.budget or self.rejected == self.enough or self.found or self.error is not None

    def stops_at(self, payload: object) -> bool:
        """Try a sample: one of the budget's, or after a counterexample a smaller candidate."""
        if self.is_over and not self.found:
            return False
        if monotonic() - self._last_heard > HEARTBEAT_SECONDS:
            emit("alive")
            self._last_heard = monotonic()
        kept, shrinking = _copy(payload), self.found
        answer = self.subject.answer(payload)
        if not shrinking:
            self._count(answer, kept)
        if answer.word == "reject" and not self.measure:
            self.smallest = kept
            return True
        return False

    def _count(self, answer: Answer, payload: object) -> None:
        self.trials += 1
        if answer.word == "reject":
            self.rejected += 1
            self.first = payload
        elif answer.word == "error" and not self.measure:
            self.error = f"{answer.why} on the sample {_show(payload)['text']}"


def run_campaign(subject: LoadedCheck, seed: int, budget: int, measure: bool) -> dict[str, object]:
    campaign = Sampler(subject, budget, measure)
    _sample(campaign, seed)
    result: dict[str, object] = {"trials": campaign.trials, "rejected": campaign.rejected, "error": campaign.error}
    if campaign.found:
        result["answers"] = subject.probe(lambda: _copy(campaign.smallest))
        result["first"] = _show(campaign.first)
        result["smallest"] = _show(campaign.smallest)
    return result


def count_rejections(subject: LoadedCheck, seed: int, budget: int) -> int:
    """For a trial, which needs no counterexample and so stops at the first."""
    campaign = Sampler(subject, budget, measure=True, enough=1)
    _sample(campaign, seed)
    return campaign.rejected


def _sample(campaign: Sampler, seed: int) -> None:
    generate = campaign.subject.generate
    if (strategy := _strategy_of(generate)) is not None:
        _sample_strategy(campaign, strategy, seed)
    elif callable(generate):
        _sample_function(campaign, generate, seed)
    else:
        raise TypeError(f"generate is a {type(generate).__name__}, which is neither a function nor a strategy")


def _strategy_of(generate: object) -> object:
    """`generate` as a Hypothesis strategy, if it is one, or makes one as `@composite` does."""
    strategies = sys.modules.get("hypothesis.strategies")
    if strategies is None:
        return None
    if callable(generate) and not inspect.signature(generate).parameters:
        generate = generate()
    return generate if isinstance(generate, strategies.SearchStrategy) else None


def _sample_function(campaign: Sampler, generate: Callable[[object], object], seed: int) -> None:
    source = Recorder(seed)
    while not campaign.is_over:
        source.draws.clear()
        campaign.subject.reset()
        campaign.stops_at(generate(source))

    def still_fails(draws: list[int]) -> list[int] | None:
        replayer = Replayer(draws)
        campaign.subject.reset()
        try:
            payload = generate(replayer)
        except (Exception, TooManyDraws):
            return None
        return replayer.draws if campaign.stops_at(payload) else None

    if campaign.found:
        shrink(source.draws, still_fails)


def _sample_strategy(campaign: Sampler, strategy: object, seed: int) -> None:
    hypothesis = sys.modules["hypothesis"]

    def sample(payload: object) -> None:
        campaign.subject.reset()
        if campaign.stops_at(payload):
            raise Found

    # Hypothesis stops once a small strategy runs dry. Further rounds spend the rest of the budget.
    while not campaign.is_over:
        settings = hypothesis.settings(
            max_examples=campaign.budget - campaign.trials,
            phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
            **REPEATABLE,
        )
        try:
            hypothesis.seed(seed + campaign.trials)(settings(hypothesis.given(strategy)(sample)))()
        except (Found, hypothesis.errors.Flaky):  # Probing the counterexample again shows whether it is steady.
            if not campaign.found:
                raise


def _copy(payload: object) -> object:
    try:
        return copy.deepcopy(payload)
    except Exception:
        return payload


def _show(payload: object) -> dict[str, object]:
    try:
        return {"text": json.dumps(payload, allow_nan=False), "is_json": True}
    except (TypeError, ValueError):
        return {"text": portable(repr(payload)), "is_json": False}
