"""Revisions, blobs, the index and history."""
