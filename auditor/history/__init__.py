"""The audit, replayed over past changes."""
