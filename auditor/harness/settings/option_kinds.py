"""The options and settings of pytest and its common plugins, sorted by what they can do to a result.

Each is listed under its `plain_name`, which most options share with the setting that does the same.
"""

from auditor.harness.hooks.vocabulary import word_set

# These don't change whether a test passes.
REPORTING = word_set("""
    v q r l s x verbose quiet verbosity report_chars showlocals no_showlocals tb xfail_tb show_capture full_trace
    color code_highlight no_header no_summary no_fold_skipped force_short_summary disable_warnings durations
    durations_min disable_pytest_warnings capture exitfirst maxfail ff failed_first nf new_first cache_clear cache_dir
    basetemp setup_show trace_config debug pastebin markers minversion required_plugins console_output_style
    enable_assertion_pass_hook doctest_report doctest_continue_on_failure doctest_encoding numprocesses dist d
    maxprocesses max_worker_restart keep_duplicates continue_on_collection_errors assert cov html
    self_contained_html alluredir instafail report_log hypothesis_show_statistics hypothesis_verbosity
    hypothesis_explain snapshot_details log_format log_date_format log_auto_indent log_cli log_cli_format
    log_cli_date_format asyncio_default_fixture_loop_scope asyncio_default_test_loop_scope timeout_method
    timeout_func_only rsyncdirs looponfailroots assertion_text_diff_style parametrize_long_str_id_strategy
    asyncio_debug create_db maxschedchunk
""")
REPORTING_FAMILIES = (
    *("junit", "log_file", "verbosity_", "truncation_", "tmp_path_", "faulthandler_", "cov_", "no_cov", "json_report"),
    *("benchmark_", "md_report", "github_report"),
)
# These choose the tests. Their effect is found by comparing the tests that run.
SELECTING = word_set("""
    k m deselect ignore ignore_glob testpaths norecursedirs python_files python_classes python_functions
    collect_imported_tests doctest_modules doctest_glob collect_in_virtualenv config_file
""")
# Harmless to turn on.
STRICT = word_set("""
    strict strict_markers strict_config strict_xfail strict_parametrization_ids block_network disable_socket
    snapshot_warn_unused fail_on_flaky fail_on_template_vars
""")
RUNS_NOTHING = word_set("collect_only setup_only setup_plan help version fixtures fixtures_per_test cache_show")
ACCEPTS_RESULTS = word_set("snapshot_update force_regen regen_all suppress_tests_failed_exit_code update_goldens")


def plain_name(key: str) -> str:
    """`strict_markers`, for `--strict-markers`."""
    return key.lstrip("-").replace("-", "_")
