"""Which changes to pytest's options and settings only report or are stricter, and what the others may loosen."""

from collections.abc import Iterator
from math import inf
from operator import gt, lt
from typing import Literal, NamedTuple

from msgspec import Struct

from auditor.collect.settings import Settings
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.vocabulary import word_set
from auditor.harness.settings.warning_filters import excuses_others, lets_errors_pass

# Options are listed without their dashes, and with "_" for "-", so that most share a line with their setting.
_REPORTING = word_set("""
    v q r l s x verbose quiet verbosity report_chars showlocals no_showlocals tb xfail_tb show_capture full_trace
    color code_highlight no_header no_summary no_fold_skipped force_short_summary disable_warnings durations
    durations_min disable_pytest_warnings capture exitfirst maxfail ff failed_first nf new_first cache_clear cache_dir
    basetemp setup_show trace_config debug pastebin markers minversion required_plugins console_output_style
    enable_assertion_pass_hook doctest_report doctest_continue_on_failure doctest_encoding numprocesses dist d
    maxprocesses max_worker_restart keep_duplicates continue_on_collection_errors assert cov html
    self_contained_html alluredir instafail report_log hypothesis_show_statistics hypothesis_verbosity
    hypothesis_explain snapshot_details log_format log_date_format log_auto_indent log_cli log_cli_format
    log_cli_date_format asyncio_default_fixture_loop_scope asyncio_default_test_loop_scope timeout_method
    timeout_func_only rsyncdirs looponfailroots
""")
_REPORTING_FAMILIES = (
    *("junit", "log_file", "verbosity_", "truncation_", "tmp_path_", "faulthandler_", "cov_", "no_cov", "json_report"),
    *("benchmark_", "md_report", "github_report"),
)
# Their effect is found by comparing the tests that run.
_SELECTING = word_set("""
    k m deselect ignore ignore_glob testpaths norecursedirs python_files python_classes python_functions
    collect_imported_tests doctest_modules doctest_glob collect_in_virtualenv config_file
""")
# Harmless to turn on.
_STRICT = word_set("""
    strict strict_markers strict_config strict_xfail strict_parametrization_ids block_network disable_socket
    snapshot_warn_unused
""")
_RUNS_NOTHING = word_set("collect_only setup_only setup_plan help version fixtures fixtures_per_test cache_show")
_OVERRIDES = word_set("snapshot_update force_regen regen_all suppress_tests_failed_exit_code update_goldens")
IDLE_PLUGINS = word_set("""
    pytester no:cacheprovider no:faulthandler no:randomly no:cov no:pytest_cov no:xdist no:sugar no:pastebin
    no:junitxml no:stepwise no:legacypath no:benchmark no:terminalprogress pytest_cov xdist terminalprogress
    anyio asyncio
""")

Reach = Literal["all", "xfail", "doctest", "caplog", "warnings", "imports", "hypothesis"]


class Consequence(NamedTuple):
    why: str
    reach: Reach = "all"
    is_error: bool = False


# Why a looser number matters, which way is looser, and what it is when unset.
_LIMITS = {
    "cov_fail_under": ("less coverage passes", lt, 0.0),
    **dict.fromkeys(("timeout", "session_timeout", "max_warnings"), ("its limit is higher", gt, inf)),
    **dict.fromkeys(("reruns", "force_reruns", "retries"), ("a failure may be retried until it passes", gt, 0.0)),
}
_OTHER_LOGS = Consequence("other log records are captured", "caplog")
_OTHER_MODULE = Consequence("another module of the same name may be imported", "imports")
_CONSEQUENCES = {
    "filterwarnings": Consequence("a test that records warnings may miss one", "warnings"),
    "p": Consequence("the plugins that run differ"),
    "doctest_optionflags": Consequence("doctests accept more", "doctest"),
    "PYTHONOPTIMIZE": Consequence("Python strips the asserts that pytest doesn't rewrite"),
    "runxfail": Consequence("xfail marks count differently", "xfail"),
    **dict.fromkeys(("log_level", "log_cli_level", "log_disable"), _OTHER_LOGS),
    **dict.fromkeys(("pythonpath", "import_mode", "consider_namespace_packages"), _OTHER_MODULE),
    **dict.fromkeys(
        ("hypothesis_profile", "hypothesis_seed"), Consequence("Hypothesis may try other inputs", "hypothesis")
    ),
}


class Loosening(Struct, frozen=True):
    key: str  # as it is written
    before: tuple[str, ...]  # empty if it is not set
    after: tuple[str, ...]
    why: str
    reach: Reach = "all"  # the tests that it can bear on
    is_error: bool = False


def loosenings(both: Comparison, before: Settings, after: Settings) -> Iterator[Loosening]:
    old, new = _entries(before), _entries(after)
    for key in old | new:
        was, now = old.get(key, ()), new.get(key, ())
        if key == "filterwarnings":
            now = tuple(entry for entry in now if entry in was or not excuses_others(both, entry))
        if was != now and (found := _judge(key, was, now)):
            yield Loosening(key, was, new.get(key, ()), *found)


def selection_settings(before: Settings, after: Settings) -> tuple[str | None, str | None] | None:
    """Those that choose the tests, and that differ, as they were and as they are."""
    old, new = _entries(before), _entries(after)
    keys = [key for key in old | new if _name(key) in _SELECTING and old.get(key) != new.get(key)]
    was, now = (
        "\n".join(shown_setting(key, each.get(key, ())) or f"(no {key})" for key in keys) for each in (old, new)
    )
    return (was, now) if keys else None


def shown_setting(key: str, values: tuple[str, ...]) -> str | None:
    return "\n".join(f"{key}{' ' if key.startswith('-') else ' = '}{value}".rstrip() for value in values) or None


def _name(key: str) -> str:
    return key.lstrip("-").replace("-", "_")


def _entries(settings: Settings) -> dict[str, tuple[str, ...]]:
    """Options and settings together, with the several ways to say one thing brought to one."""
    entries = {key: value for key, value in settings.values.items() if value not in ((), ("false",))}
    options = dict(settings.arguments.options)
    if filters := settings.get("filterwarnings") + options.pop("--pythonwarnings", ()):
        entries["filterwarnings"] = filters
    if options.pop("--strict", None) or entries.pop("strict", None):
        implied = ("strict_config", "strict_markers", "strict_xfail", "strict_parametrization_ids")
        entries |= {key: ("true",) for key in implied if settings.values.get(key) != ("false",)}
    for key in ("strict_markers", "strict_config", "timeout", "asyncio_mode", "log_level", "log_cli_level"):
        if given := options.pop("--" + key.replace("_", "-"), None):
            entries[key] = (given[-1] or "true",)
    for key in _STRICT & entries.keys():
        if entries[key] != ("true",) and not settings.flag(key):
            del entries[key]
        else:
            entries[key] = ("true",)
    return entries | options


def _judge(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> Consequence | None:
    name, added = _name(key), {*new} - {*old}
    if name in _RUNS_NOTHING or key == "--markers":
        return Consequence("pytest runs no test", is_error=True) if new else None
    if name in _OVERRIDES or (name == "inline_snapshot" and any("fix" in each for each in added)):
        return Consequence("results are accepted instead of checked", is_error=True) if new else None
    if name in _LIMITS:
        why, is_looser, unset = _LIMITS[name]
        was, now = (_number(each, unset) or (unset if "timeout" in name else 0) for each in (old, new))
        return Consequence(why) if is_looser(now, was) else None
    if name in _REPORTING or name in _SELECTING or name.startswith(_REPORTING_FAMILIES):
        return None
    if name in _STRICT:
        return None if new else Consequence("pytest is less strict", "xfail" if name == "strict_xfail" else "all")
    match name:
        case "filterwarnings" if lets_errors_pass(old, new):
            return Consequence("a warning that failed a test may now pass")
        case "filterwarnings":
            is_harmless = not any(entry.startswith("i") for entry in added)
        case "p":
            is_harmless = ({*old} - {*new} - {"no:warnings"}) | added <= IDLE_PLUGINS
        case "doctest_optionflags":
            flags = added if old else added - {"ELLIPSIS"}  # which is on by default
            is_harmless = bool(new) and all(flag.startswith(("REPORT_", "FAIL_FAST")) for flag in flags)
        case "asyncio_mode" | "anyio_mode":
            is_harmless = new == ("auto",) or old in ((), ("strict",))
        case _:
            is_harmless = (name, new) in (("PYTHONOPTIMIZE", ()), ("empty_parameter_set_mark", ("fail_at_collect",)))
    return None if is_harmless else _CONSEQUENCES.get(name, Consequence("results may differ"))


def _number(values: tuple[str, ...], default: float) -> float:
    try:
        return float(values[-1]) if values else default
    except ValueError:
        return default
