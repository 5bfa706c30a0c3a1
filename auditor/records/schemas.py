"""JSON Schemas of the records, made from the structs that read them."""

import msgspec

from auditor.records.freezes.freezes import FreezeEntry
from auditor.records.ledgers.ledger import Ledger
from auditor.records.policy import PolicyKeys

SHAPES: dict[str, object] = {"ledger": Ledger, "flake-ledger": dict[str, FreezeEntry], "policy": PolicyKeys}


def schema_of(name: str) -> dict[str, object]:
    schema = msgspec.json.schema(SHAPES[name])
    if name == "flake-ledger":
        schema["properties"] = {"$schema": {"type": "string"}}
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": f"urn:provenance-auditor:{name}:v1"}
    return header | schema
