"""Production code that behaves differently under test."""
