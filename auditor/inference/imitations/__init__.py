"""The parts of libraries that a dry run works out for itself."""
