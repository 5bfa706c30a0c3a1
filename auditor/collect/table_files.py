"""Data files that hold a test's rows."""

import json

from auditor.collect.settings import read_document, read_text
from auditor.git.tree import Tree

_BY_LINE = (".csv", ".tsv", ".jsonl", ".txt")


def read_table(tree: Tree, path: str) -> object:
    """A TOML or JSON file's values, or the lines of a file that has a row on each. None if it can't be read."""
    try:
        if path.endswith(".toml"):
            return read_document(tree, path)
        if path.endswith(".json"):
            return json.loads(read_text(tree, path))
        if path.endswith(_BY_LINE):
            return read_text(tree, path).splitlines()
    except (ValueError, RecursionError):
        return None
    return None


def gained_entries(before: object, after: object) -> bool:
    """Whether the only change is new items in a list, or new records in a table.

    A new field in an old record doesn't count, since it could change what the record means.
    """
    if isinstance(before, list) and isinstance(after, list):
        return {*map(repr, before)} <= {*map(repr, after)}
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return False
    holds_records = all(isinstance(value, list | dict) for value in after.values())
    return holds_records and all(
        value == after.get(key) or gained_entries(value, after.get(key)) for key, value in before.items()
    )
