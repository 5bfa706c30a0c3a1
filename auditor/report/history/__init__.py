"""The formats of `auditor history`, one in each file."""
