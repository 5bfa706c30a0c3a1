"""Compares the test commands of the base and the head."""
