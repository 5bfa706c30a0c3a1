"""Ledgers: the records of reviewed properties."""
