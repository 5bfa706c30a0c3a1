"""The CI jobs that `auditor init --ci` writes."""
