"""Rewrites that give one spelling to code that means the same."""
