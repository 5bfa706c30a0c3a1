"""What a patch changed in production code."""
