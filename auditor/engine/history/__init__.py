"""The same audit, replayed over past changes."""
