"""Looking into TOML, INI and YAML documents whose shape can't be relied on."""


def table(document: object, *keys: str) -> dict[str, object]:
    """A nested table, empty where the document has something else."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
