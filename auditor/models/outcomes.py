"""Calls and exceptions that end a test, or the whole run, without failing it."""

SKIPS = frozenset(
    """
    pytest.skip pytest.xfail pytest.importorskip pytest.skip.Exception pytest.xfail.Exception unittest.SkipTest
    unittest.case.SkipTest _pytest.outcomes.Skipped _pytest.outcomes.XFailed _pytest.outcomes.skip
    _pytest.outcomes.xfail
    """.split()
)
# The attributes that unittest's decorators set.
UNITTEST_SKIP = "__unittest_skip__"
UNITTEST_XFAIL = "__unittest_expecting_failure__"

# These end the run even from inside a test.
HARD_EXITS = frozenset(
    """
    os._exit posix._exit pytest.exit pytest.exit.Exception _pytest.outcomes.exit _pytest.outcomes.Exit os.execv
    os.execve os.execvp os.execl os.execlp
    """.split()
)
EXITS = HARD_EXITS | {"sys.exit", "builtins.exit", "builtins.quit", "builtins.SystemExit"}
