"""Calls that enter a context manager, or release a resource."""

# Methods of `ExitStack` and `TestCase` that enter their argument, and leave it at the end.
ENTERING = ("enter_context", "enter_async_context", "enterContext")
# A pattern for the last name of a clean-up, in any case.
CLEANUPS = r"a?close|clean_?up|dispose|shutdown|tear_?down|addCleanup|addfinalizer"
