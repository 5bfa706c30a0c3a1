"""Temporary trees, and the supervised processes that run in them."""
