"""A test's normal form: the checks that it executes, found by running it on symbols instead of values."""
