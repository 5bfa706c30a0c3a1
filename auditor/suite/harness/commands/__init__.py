"""The commands that run the tests, in CI services, task runners and scripts."""
