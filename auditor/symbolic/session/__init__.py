"""What pytest does around a test: marks, parameter sets and fixtures."""
