"""Names and dependencies that production code needs, and that a patch removes or never defines."""
