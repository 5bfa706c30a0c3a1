"""Give Hypothesis tests the same inputs on every tree, and a ledger's tests its seed and budget."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Iterator
from typing import Any

# The Hypothesis settings under which only the seed and the budget decide a campaign.
REPEATABLE: dict[str, Any] = {"derandomize": False, "database": None, "deadline": None, "report_multiple_bugs": False}

_passes: list[bool] = []


def prepare(item: Any, campaign: dict[str, int] | None) -> None:
    function = getattr(item, "obj", None)
    test: Any = getattr(function, "__func__", function)
    if not getattr(test, "is_hypothesis_test", False) or not hasattr(test, "hypothesis"):
        return
    import hypothesis

    if campaign is None:
        chosen_seeds = (test._hypothesis_internal_use_seed, item.config.getoption("hypothesis_seed", None))
        if chosen_seeds == (None, None) and not test._hypothesis_internal_use_settings.derandomize:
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


def _counted(inner: Any) -> Any:
    def plain(*args: Any, **keywords: Any) -> Any:
        with _trial():
            return inner(*args, **keywords)

    async def awaited(*args: Any, **keywords: Any) -> Any:
        with _trial():
            return await inner(*args, **keywords)

    counted: Any = functools.wraps(inner)(awaited if inspect.iscoroutinefunction(inner) else plain)
    counted.counts_trials = True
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
