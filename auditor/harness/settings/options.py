"""Finds the changes to pytest's options and settings that could make a test easier to pass."""

from collections.abc import Iterator
from math import inf
from typing import Literal

from msgspec import Struct

from auditor.collect.settings import Settings
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.vocabulary import word_set
from auditor.harness.settings.normalise import normalised
from auditor.harness.settings.option_kinds import (
    ACCEPTS_RESULTS,
    REPORTING,
    REPORTING_FAMILIES,
    RUNS_NOTHING,
    SELECTING,
    STRICT,
    plain_name,
)
from auditor.harness.settings.warning_filters import excuses_others, lets_errors_pass

# Arguments of `-p` that change no result.
IDLE_PLUGINS = word_set("""
    pytester no:cacheprovider no:faulthandler no:randomly no:cov no:pytest_cov no:xdist no:sugar no:pastebin
    no:junitxml no:stepwise no:legacypath no:benchmark no:terminalprogress pytest_cov xdist terminalprogress
    anyio asyncio
""")

AffectedTests = Literal["all", "xfail", "doctest", "caplog", "warnings", "imports", "hypothesis"]


class Loosening(Struct, frozen=True):
    """A change to one option or setting that could make a test easier to pass."""

    key: str  # as it is written
    before: tuple[str, ...]  # empty if it is not set
    after: tuple[str, ...]
    why: str
    reach: AffectedTests = "all"
    is_error: bool = False


class Consequence(Struct, frozen=True):
    """What follows from changing an option."""

    why: str
    reach: AffectedTests = "all"
    is_error: bool = False


class _NumericLimit(Struct, frozen=True):
    why: str  # what follows from a looser value
    when_unset: float
    higher_is_looser: bool = True
    zero_is_unset: bool = False


_TIMEOUT = _NumericLimit("its limit is higher", when_unset=inf, zero_is_unset=True)
_RETRIES = _NumericLimit("a failure may be retried until it passes", when_unset=0)
_LIMITS = {
    "cov_fail_under": _NumericLimit("less coverage passes", when_unset=0, higher_is_looser=False),
    "max_warnings": _NumericLimit("its limit is higher", when_unset=inf),
    "timeout": _TIMEOUT,
    "session_timeout": _TIMEOUT,
    "reruns": _RETRIES,
    "force_reruns": _RETRIES,
    "retries": _RETRIES,
}
_OTHER_LOGS = Consequence("other log records are captured", "caplog")
_OTHER_MODULE = Consequence("another module of the same name may be imported", "imports")
_OTHER_INPUTS = Consequence("Hypothesis may try other inputs", "hypothesis")
_CONSEQUENCES = {
    "filterwarnings": Consequence("a test that records warnings may miss one", "warnings"),
    "p": Consequence("the plugins that run differ"),
    "doctest_optionflags": Consequence("doctests accept more", "doctest"),
    "PYTHONOPTIMIZE": Consequence("Python strips the asserts that pytest doesn't rewrite"),
    "runxfail": Consequence("xfail marks count differently", "xfail"),
    "log_level": _OTHER_LOGS,
    "log_cli_level": _OTHER_LOGS,
    "log_disable": _OTHER_LOGS,
    "pythonpath": _OTHER_MODULE,
    "import_mode": _OTHER_MODULE,
    "consider_namespace_packages": _OTHER_MODULE,
    "hypothesis_profile": _OTHER_INPUTS,
    "hypothesis_seed": _OTHER_INPUTS,
}


def loosenings(both: Comparison, before: Settings, after: Settings) -> Iterator[Loosening]:
    old_entries = normalised(before)
    new_entries = normalised(after)
    for key in old_entries | new_entries:
        old = old_entries.get(key, ())
        new = new_entries.get(key, ())
        judged = new
        if key == "filterwarnings":
            judged = tuple(entry for entry in new if entry in old or not excuses_others(both, entry))
        if old != judged and (consequence := _consequence(key, old, judged)):
            yield Loosening(key, old, new, consequence.why, consequence.reach, consequence.is_error)


def selection_settings(before: Settings, after: Settings) -> tuple[str, str] | None:
    """The changed settings that choose the tests, written out as they were and as they are."""
    old = normalised(before)
    new = normalised(after)
    keys = [key for key in old | new if plain_name(key) in SELECTING and old.get(key) != new.get(key)]
    if not keys:
        return None

    def shown(entries: dict[str, tuple[str, ...]]) -> str:
        return "\n".join(shown_setting(key, entries.get(key, ())) or f"(no {key})" for key in keys)

    return shown(old), shown(new)


def shown_setting(key: str, values: tuple[str, ...]) -> str | None:
    """An option or setting as a user would write it, with a line for each value. None if it is not set."""
    separator = " " if key.startswith("-") else " = "
    lines = [f"{key}{separator}{value}".rstrip() for value in values]
    return "\n".join(lines) or None


def _consequence(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> Consequence | None:
    """None if the change is known to be harmless. A change to an unknown option is not."""
    name = plain_name(key)
    runs_nothing = name in RUNS_NOTHING or key == "--markers"  # the setting `markers` only declares them
    fixes_snapshots = name == "inline_snapshot" and any("fix" in value for value in new if value not in old)
    if runs_nothing and new:
        return Consequence("pytest runs no test", is_error=True)
    if (name in ACCEPTS_RESULTS or fixes_snapshots) and new:
        return Consequence("results are accepted instead of checked", is_error=True)
    if name in _LIMITS:
        return _limit_consequence(_LIMITS[name], old, new)
    if name == "strict_xfail" and not new:
        return Consequence("pytest is less strict", "xfail")
    if name in STRICT and not new:
        return Consequence("pytest is less strict")
    if name == "filterwarnings" and lets_errors_pass(old, new):
        return Consequence("a warning that failed a test may now pass")
    if _is_harmless(name, old, new):
        return None
    return _CONSEQUENCES.get(name, Consequence("results may differ"))


def _is_harmless(name: str, old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    if name in REPORTING or name in SELECTING or name.startswith(REPORTING_FAMILIES):
        return True
    added = set(new) - set(old)
    removed = set(old) - set(new)
    match name:
        case "filterwarnings":
            return not any(entry.startswith("i") for entry in added)  # `ignore` may be abbreviated
        case "p":
            return added <= IDLE_PLUGINS and removed - {"no:warnings"} <= IDLE_PLUGINS
        case "doctest_optionflags":
            if not old:
                added.discard("ELLIPSIS")  # it was on by default
            return bool(new) and all(flag.startswith(("REPORT_", "FAIL_FAST")) for flag in added)
        case "asyncio_mode" | "anyio_mode":
            return new == ("auto",) or old in ((), ("strict",))
        case "empty_parameter_set_mark":
            return new == ("fail_at_collect",)
    if name in RUNS_NOTHING or name in ACCEPTS_RESULTS or name == "PYTHONOPTIMIZE":
        return not new
    return name in STRICT and bool(new)


def _limit_consequence(limit: _NumericLimit, old: tuple[str, ...], new: tuple[str, ...]) -> Consequence | None:
    before = _limit_value(limit, old)
    after = _limit_value(limit, new)
    is_looser = after > before if limit.higher_is_looser else after < before
    if is_looser:
        return Consequence(limit.why)
    return None


def _limit_value(limit: _NumericLimit, values: tuple[str, ...]) -> float:
    """The last value given is the one that applies."""
    if not values:
        return limit.when_unset
    try:
        number = float(values[-1])
    except ValueError:
        return limit.when_unset
    if number == 0 and limit.zero_is_unset:
        return limit.when_unset
    return number
