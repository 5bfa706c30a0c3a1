"""Break each changed statement, and see who notices."""
