"""Give Hypothesis tests the same inputs on every tree, and a ledger's tests its seed and budget."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

# The Hypothesis settings under which only the seed and the budget decide a campaign.
REPEATABLE = {"derandomize": False, "database": None, "deadline": None, "report_multiple_bugs": False}

_passes: list[bool] = []


def prepare(item: object, has_chosen_seed: bool, campaign: dict[str, int] | None) -> None:
    function = getattr(item, "obj", None)
    test: Any = getattr(function, "__func__", function)  # Hypothesis has no type for its tests.
    if not getattr(test, "is_hypothesis_test", False) or not hasattr(test, "hypothesis"):
        return
    hypothesis = sys.modules["hypothesis"]
    if campaign is None:
        has_chosen_seed |= test._hypothesis_internal_use_seed is not None
        if not has_chosen_seed and not test._hypothesis_internal_use_settings.derandomize:
            hypothesis.seed(0)(test)
        return
    hypothesis.seed(campaign["seed"])(test)
    # The `settings` decorator refuses a test that already has one.
    test._hypothesis_internal_use_settings = hypothesis.settings(
        test._hypothesis_internal_use_settings,
        max_examples=campaign["budget"],
        phases=(hypothesis.Phase.explicit, hypothesis.Phase.generate, hypothesis.Phase.shrink),
        **REPEATABLE,
    )
    if not hasattr(test.hypothesis.inner_test, "counts_trials"):  # The cases of a test share one function.
        test.hypothesis.inner_test = _counted(test.hypothesis.inner_test)


def stop_at_first_failure(item: object) -> None:
    """A trial only asks whether the test fails, and shrinking can take minutes."""
    function = getattr(item, "obj", None)
    test = getattr(function, "__func__", function)
    if settings := getattr(test, "_hypothesis_internal_use_settings", None):
        phases = [phase for phase in settings.phases if phase.name not in ("shrink", "explain")]
        quick = type(settings)(settings, phases=phases, database=None, report_multiple_bugs=False)
        vars(test)["_hypothesis_internal_use_settings"] = quick


def _counted(inner: Callable[..., Awaitable[object]]) -> Callable[..., object]:
    """`inner` may be a plain function too."""

    def plain(*args: object, **keywords: object) -> object:
        with _trial():
            return inner(*args, **keywords)

    async def awaited(*args: object, **keywords: object) -> object:
        with _trial():
            return await inner(*args, **keywords)

    counted = functools.wraps(inner)(awaited if inspect.iscoroutinefunction(inner) else plain)
    vars(counted)["counts_trials"] = True
    return counted


@contextlib.contextmanager
def _trial() -> Iterator[None]:
    from hypothesis.errors import UnsatisfiedAssumption

    try:
        yield
    except UnsatisfiedAssumption:
        raise
    except Exception:
        _passes.append(False)
        raise
    _passes.append(True)


def spent() -> int:
    """The trials since the last call. Those after a failure only shrink it."""
    count = _passes.index(False) + 1 if False in _passes else len(_passes)
    _passes.clear()
    return count
