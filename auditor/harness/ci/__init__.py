"""Changes to the test commands in CI jobs, task runners and shell scripts."""
