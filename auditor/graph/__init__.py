"""The import and name graph."""
