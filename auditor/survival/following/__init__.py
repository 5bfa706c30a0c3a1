"""Edits to a test that the production change calls for, and that leave what the test expects as it was."""
