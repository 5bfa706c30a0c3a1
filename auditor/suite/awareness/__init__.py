"""Production code that starts to behave differently because it is being tested."""
