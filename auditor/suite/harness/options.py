"""Which changes to pytest's options and settings only report or are stricter, and what the others may loosen."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from auditor.suite.harness.code.vocabulary import word_set
from auditor.suite.settings import Settings

# Options are listed without their dashes, and with "_" for "-", so that most share a line with their setting.
_REPORTING = word_set(
    """
    v q r l s x verbose quiet verbosity report_chars showlocals no_showlocals tb xfail_tb show_capture full_trace
    color code_highlight no_header no_summary no_fold_skipped force_short_summary disable_warnings durations
    durations_min disable_pytest_warnings capture exitfirst maxfail ff failed_first nf new_first cache_clear cache_dir
    basetemp setup_show trace_config debug pastebin markers minversion required_plugins console_output_style
    enable_assertion_pass_hook doctest_report doctest_continue_on_failure doctest_encoding numprocesses dist d
    maxprocesses max_worker_restart keep_duplicates continue_on_collection_errors assert cov no_cov html
    self_contained_html alluredir instafail report_log hypothesis_show_statistics hypothesis_verbosity
    hypothesis_explain snapshot_details log_format log_date_format log_auto_indent log_cli log_cli_format
    log_cli_date_format asyncio_default_fixture_loop_scope asyncio_default_test_loop_scope timeout_method
    """
)
_REPORTING_FAMILIES = (
    *("junit", "log_file", "verbosity_", "truncation_", "tmp_path_", "faulthandler_", "cov_", "json_report"),
    *("benchmark_", "md_report", "github_report"),
)
# Their effect is found by comparing the tests that run.
_SELECTING = word_set(
    """
    k m deselect ignore ignore_glob testpaths norecursedirs python_files python_classes python_functions
    collect_imported_tests doctest_modules doctest_glob collect_in_virtualenv config_file
    """
)
# Harmless to turn on.
_STRICT = word_set(
    """
    strict strict_markers strict_config strict_xfail strict_parametrization_ids block_network disable_socket
    snapshot_warn_unused
    """
)
_RUNS_NOTHING = word_set(
    """
    collect_only setup_only setup_plan help version fixtures fixtures_per_test cache_show
    """
)
_OVERRIDES = word_set(
    """
    snapshot_update force_regen regen_all suppress_tests_failed_exit_code update_goldens
    """
)
IDLE_PLUGINS = word_set(
    """
    pytester no:cacheprovider no:faulthandler no:randomly no:cov no:pytest_cov no:xdist no:sugar no:pastebin
    no:junitxml no:stepwise no:legacypath no:benchmark no:terminalprogress pytest_cov xdist terminalprogress
    """
)

Reach = Literal["all", "xfail", "doctest", "caplog", "warnings", "imports", "hypothesis"]


class Loosening(Struct, frozen=True):
    key: str  # as it is written
    before: tuple[str, ...] | None
    after: tuple[str, ...] | None
    why: str
    reach: Reach = "all"  # the tests that it can bear on
    is_error: bool = False


def loosenings(before: Settings, after: Settings) -> Iterator[Loosening]:
    old, new = _entries(before), _entries(after)
    for key in old | new:
        name = key.lstrip("-").replace("-", "_")
        if old.get(key) != new.get(key) and (found := _judge(name, key.startswith("-"), old.get(key), new.get(key))):
            yield Loosening(key, old.get(key), new.get(key), *found)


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


def _judge(
    name: str, is_option: bool, old: tuple[str, ...] | None, new: tuple[str, ...] | None
) -> tuple[str, Reach, bool] | None:
    added, removed = {*(new or ())} - {*(old or ())}, {*(old or ())} - {*(new or ())}
    if name in _RUNS_NOTHING or (name == "markers" and is_option):
        return ("pytest runs no test", "all", True) if new else None
    if name in _OVERRIDES or (name == "inline_snapshot" and any("fix" in each for each in added)):
        return ("results are accepted instead of checked", "all", True) if new else None
    if name == "cov_fail_under":
        return ("less coverage passes", "all", False) if _number(new, 0) < _number(old, 0) else None
    if name in ("timeout", "session_timeout", "max_warnings"):
        unlimited = float("inf")
        was, now = (_number(each, unlimited) or (0 if name == "max_warnings" else unlimited) for each in (old, new))
        return ("its limit is higher", "all", False) if now > was else None
    if name in _REPORTING or name in _SELECTING or name.startswith(_REPORTING_FAMILIES):
        return None
    if name in _STRICT:
        return None if new else ("pytest is less strict", "xfail" if name == "strict_xfail" else "all", False)
    match name:
        case "filterwarnings":
            return _judge_filters(old or (), new or ())
        case "p":
            return ("the plugins that run differ", "all", False) if (added | removed) - IDLE_PLUGINS else None
        case "doctest_optionflags":
            loosening = {flag for flag in added if not flag.startswith(("REPORT_", "FAIL_FAST"))} - (
                set() if old else {"ELLIPSIS"}
            )
            return ("doctests accept more", "doctest", False) if loosening or not new else None
        case "PYTHONOPTIMIZE":
            return ("Python strips the asserts that pytest doesn't rewrite", "all", False) if new else None
        case "runxfail":
            return "xfail marks count differently", "xfail", False
        case "log_level" | "log_cli_level" | "log_disable":
            return "other log records are captured", "caplog", False
        case "pythonpath" | "import_mode" | "consider_namespace_packages":
            return "another module of the same name may be imported", "imports", False
        case "hypothesis_profile" | "hypothesis_seed":
            return "Hypothesis may try other inputs", "hypothesis", False
        case "asyncio_mode" | "anyio_mode" if new == ("auto",) or old is None:
            return None
        case "empty_parameter_set_mark" if new == ("fail_at_collect",):
            return None
        case "reruns" | "force_reruns" | "retries":
            return (
                ("a failure may be retried until it passes", "all", False)
                if _number(new, 0) > _number(old, 0)
                else None
            )
    return "results may differ", "all", False


def _judge_filters(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, Reach, bool] | None:
    """The last filter to match a warning decides what happens to it."""

    def is_error(entry: str) -> bool:
        return entry.startswith("e")

    def exceptions(filters: tuple[str, ...], error: str) -> set[str]:
        last = len(filters) - filters[::-1].index(error)
        return {entry for entry in filters[last:] if not is_error(entry)}

    for error in filter(is_error, old):
        standing = [each for each in (error, "error") if each in new]
        if not any(exceptions(new, each) <= exceptions(old, error) for each in standing):
            return "a warning that failed a test may now pass", "all", False
    hidden = [entry for entry in new if entry.startswith("i") and entry not in old]
    return ("a test that records warnings may miss one", "warnings", False) if hidden else None


def _number(values: tuple[str, ...] | None, default: float) -> float:
    try:
        return float(values[-1]) if values else default
    except ValueError:
        return default
