"""Which process wrote a commit."""
