"""Looking into TOML, INI and YAML documents whose shape can't be relied on."""

from typing import Any


def table(document: Any, *keys: str) -> dict[str, Any]:
    """A nested table, empty where the document has something else."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
