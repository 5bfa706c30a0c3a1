"""Looking into TOML, INI and YAML documents whose shape can't be relied on."""

import tomllib
from functools import lru_cache


@lru_cache(maxsize=32)  # Several readers want each version of pyproject.toml, and most revisions share one.
def parse_toml(text: str) -> dict[str, object]:
    """Raises ValueError or RecursionError. Callers share the result, and must not change it."""
    return tomllib.loads(text)


def table(document: object, *keys: str) -> dict[str, object]:
    """A nested table, empty where the document has something else."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
