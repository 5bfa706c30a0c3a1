"""The test libraries, their fixtures and their settings."""

TEST_LIBRARIES = ("pytest", "unittest", "hypothesis")
# With the packages that pytest is made of.
RUNNER_PACKAGES = (*TEST_LIBRARIES, "_pytest", "pluggy")
# These make a function a test, or a step of one, whatever its name. By how their full names start.
TEST_DECORATORS = ("pytest_bdd.given", "pytest_bdd.when", "pytest_bdd.then", "behave.", "radish.", "ward.test")

# Fixtures of pytest and its plugins
GLOBAL_FIXTURES = frozenset({"monkeypatch", "mocker", "request", "freezer", "time_machine", "settings"})
CAPTURING_OUTPUT = frozenset({"capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys"})
CAPTURING = CAPTURING_OUTPUT | {"caplog", "recwarn"}

# The attributes of a test class from which Django sets up each test.
CLASS_SETTINGS = ("fixtures", "available_apps", "client_class")

# Hypothesis settings that don't narrow the search for a failing input.
HARMLESS_SETTINGS = frozenset(
    {"deadline", "suppress_health_check", "verbosity", "print_blob", "database", "report_multiple_bugs"}
)
# Those that bound the search, with their defaults.
SEARCH_BUDGETS = {"max_examples": 100, "stateful_step_count": 50}

# For each kind of test that the auditor can't read, a pattern for the commands that run it.
OTHER_RUNNERS = {
    "JavaScript": r"\b(npm|pnpm|yarn|bun|deno|turbo|nx)\b.* test\b|\b(jest|vitest|mocha|playwright test)\b|node --test",
    "Rust": r"\bcargo\b.* (test|nextest|llvm-cov|tarpaulin)\b",
    "Go": r"\bgo test\b|\bgotestsum\b",
    "JVM": r"\b(mvnw?|gradlew?|sbt)\b.* (test|verify|check)\b",
    ".NET": r"\bdotnet test\b",
}
