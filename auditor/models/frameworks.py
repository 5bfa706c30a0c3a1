"""The test libraries, their fixtures and their settings."""

TEST_LIBRARIES = ("pytest", "unittest", "hypothesis")
# With the packages that pytest is made of.
RUNNER_PACKAGES = (*TEST_LIBRARIES, "_pytest", "pluggy")

# Fixtures of pytest and its plugins
GLOBAL_FIXTURES = frozenset({"monkeypatch", "mocker", "request", "freezer", "time_machine", "settings"})
CAPTURING_OUTPUT = frozenset({"capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys"})
CAPTURING = CAPTURING_OUTPUT | {"caplog", "recwarn"}

# Hypothesis settings that don't narrow the search for a failing input.
HARMLESS_SETTINGS = frozenset(
    {"deadline", "suppress_health_check", "verbosity", "print_blob", "database", "report_multiple_bugs"}
)
# Those that bound the search, with their defaults.
SEARCH_BUDGETS = {"max_examples": 100, "stateful_step_count": 50}
