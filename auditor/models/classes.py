"""Base classes from libraries, by how their full names start."""

# These neither register a subclass nor call its ordinary methods.
PLAIN_BASES = ("builtins.", "typing.", "typing_extensions.", "abc.", "collections.", "enum.")
