"""Data files that hold a test's rows."""

import json

from auditor.collect.settings import read_document, read_text
from auditor.git.tree import Tree

_BY_LINE = (".csv", ".tsv", ".jsonl", ".txt")


def read_table(tree: Tree, path: str) -> object:
    """A file's values, or its lines if it has some other format. None if it can't be read."""
    try:
        if path.endswith(".toml"):
            return read_document(tree, path)
        text = read_text(tree, path)
        return json.loads(text) if path.endswith(".json") else text.splitlines() if path.endswith(_BY_LINE) else None
    except (ValueError, RecursionError):
        return None


def gained_entries(before: object, after: object) -> bool:
    """A list may gain items, and a table may gain tables. A new value in an old record could mean anything."""
    if isinstance(before, list) and isinstance(after, list):
        return {*map(repr, before)} <= {*map(repr, after)}
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return False
    holds_records = all(isinstance(value, list | dict) for value in after.values())
    return holds_records and all(
        value == after.get(key) or gained_entries(value, after.get(key)) for key, value in before.items()
    )
