"""A test module joins a ledger by mentioning its file."""

import re

_JSON_PATH = re.compile(r"(?<![\w./-])[\w./-]+\.json\b", re.IGNORECASE)


def json_paths(source: bytes) -> list[str]:
    """The JSON files that a module mentions, in code, strings or comments."""
    return sorted(set(_JSON_PATH.findall(source.decode("utf-8-sig", "replace"))))
