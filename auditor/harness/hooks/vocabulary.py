"""The parts of pytest, and of the standard library, through which code can change a run."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What these return is only shown or logged.
REPORTING_HOOKS = word_set("""
    pytest_report_header pytest_report_collectionfinish pytest_report_teststatus pytest_terminal_summary
    pytest_assertrepr_compare pytest_make_parametrize_id pytest_xdist_auto_num_workers pytest_xdist_make_scheduler
    pytest_html_report_title
""")
# pytest stops at the first of these to return something, and skips its own work.
SKIPPED_WORK = {
    "pytest_pyfunc_call": "call the test",
    "pytest_runtest_protocol": "run the test",
    "pytest_runtestloop": "run any test",
    "pytest_cmdline_main": "run any test",
    "pytest_collection": "collect any test",
    "pytest_ignore_collect": "collect the path",
}
# In a conftest these see only the tests below it. Any other hook sees the whole run.
LOCAL_HOOKS = (
    *("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown", "pytest_runtest_makereport"),
    *("pytest_pyfunc_call", "pytest_generate_tests", "pytest_pycollect_", "pytest_collect_", "pytest_ignore_collect"),
    *("pytest_fixture_setup", "pytest_itemcollected", "pytest_make_collect_report", "pytest_runtest_logreport"),
)

# Attributes that lead from one of pytest's objects to another, and what we call the object reached.
LEADS_TO = {
    **dict.fromkeys(("item", "pyfuncitem", "_pyfuncitem", "node", "definition"), "item"),
    **dict.fromkeys(("config", "early_config", "pytestconfig"), "config"),
    "_session": "session",
    **dict.fromkeys(("report", "get_result"), "report"),
    **dict.fromkeys(("parent", "getparent", "collector"), "collector"),
    **{name: name for name in ("session", "items", "pluginmanager", "terminalreporter", "parser")},
}
# The state that pytest acts on. Code may hang any other attribute on its objects.
STATE = word_set("""
    [] obj _obj function func cls module instance funcargs callspec fixturenames _fixtureinfo _request keywords
    own_markers extra_keyword_matches name _nodeid runtest setup teardown collect _testcase _excinfo excinfo dtest
    runner outcome wasxfail when result _result _exception passed failed skipped exitstatus testsfailed testscollected
    shouldstop shouldfail _setupstate _fixturemanager option args known_args_namespace inicfg _inicfg _inicache getini
    getoption getvalue _parser hook ihook items stats cached_result params param invocation_params get_plugin
    getplugin
""")
# In a hook, these give away an object of pytest's however it was come by.
TELLING_STATE = word_set("exitstatus testsfailed outcome wasxfail excinfo runtest obj _obj")
REPORTING_OPTIONS = word_set("""
    verbose tbstyle color durations reportchars showlocals showcapture fulltrace no_header no_summary log_cli log_file
    log_format xmlpath htmlpath self_contained_html disable_warnings strict maxfail
""")
# Methods of pytest's objects that change which tests run, or how.
STEERING = word_set("""
    force_result force_exception parametrize unregister set_blocked import_plugin load_setuptools_entrypoints
    consider_module add_hookcall_monitoring runtest perform_collect getfixturevalue set_defaults parse
""")
ACTIVE_MARKS = frozenset({"skip", "skipif", "xfail", "flaky", "filterwarnings", "usefixtures", "parametrize", "vcr"})
PER_TEST_DECORATORS = word_set("""
    parametrize param fixture skipif asyncio anyio patch object dict multiple freeze_time travel
""")
DEFERRERS = frozenset({"register", "addfinalizer", "add_cleanup", "signal", "finalize", "Thread", "Timer", "map"})

INTERFERING = (
    *("builtins.exec", "builtins.eval", "sys.settrace", "sys.setprofile", "sys.addaudithook", "sys.monitoring."),
    *("importlib.reload", "os.chdir", "os.putenv", "os.unsetenv", "runpy.", "site.addsitedir", "ctypes.pythonapi"),
    *("decimal.setcontext", "numpy.seterr", "freezegun.", "time_machine.", "dotenv.load_dotenv", "random.seed"),
)
WRITERS = word_set("""
    write_text write_bytes unlink rename replace remove rmtree copy copy2 copyfile copytree move system run call
    check_call open
""")
# Global state that only changes what is shown.
COSMETIC = (
    *("logging.", "sys.dont_write_bytecode", "sys.tracebacklimit", "unittest.util.", "unittest.TestCase.maxDiff"),
    *("unittest.TestCase.longMessage", "sys.stdout", "sys.stderr", "os.environ.PYTHONDONTWRITEBYTECODE"),
    *("os.environ.PYTHONUNBUFFERED", "os.environ.PY_COLORS", "os.environ.COVERAGE_", "_pytest.assertion.truncate."),
)
COSMETIC_ATTRIBUTES = frozenset({"__doc__", "__tracebackhide__", "maxDiff"})
