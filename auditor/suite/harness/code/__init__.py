"""What hooks and import-time code can do to a test run."""
