"""Reads CI files, task files and scripts, and follows them to the commands that run tests."""
